<?php
// Lets a test drive php-memcached: one command a line in, one answer a line out.
declare(strict_types=1);

/** @param list<string> $words */
function execute(Memcached $cache, string $verb, array $words): mixed
{
    static $token;
    switch ($verb) {
        case 'gets':
            ['value' => $value, 'cas' => $token] = $cache->get($words[0], null, Memcached::GET_EXTENDED);
            return $value;
        case 'append':
        case 'prepend':
            $cache->setOption(Memcached::OPT_COMPRESSION, false); // The library refuses otherwise.
            $done = $cache->$verb(...$words);
            $cache->setOption(Memcached::OPT_COMPRESSION, true);
            return $done;
        case 'round-trip':
            $value = "\r\nEND\r\n\0" . random_bytes((int) $words[1]);
            return $cache->set($words[0], $value) && $cache->get($words[0]) === $value;
    }
    return match ($verb) {
        'login' => $cache->set('login', implode(' ', $words)),
        'set', 'add', 'replace', 'delete', 'flush' => $cache->$verb(...$words),
        'get' => $cache->get($words[0]) ?: null,
        'incr' => $cache->increment($words[0], (int) $words[1]),
        'decr' => $cache->decrement($words[0], (int) $words[1]),
        'touch' => $cache->touch($words[0], (int) $words[1]),
        'cas' => $cache->cas($token, ...$words),
        'set-many' => $cache->setMulti(array_combine($words, $words)),
        'get-many' => count(array_intersect_assoc($cache->getMulti($words), array_combine($words, $words))),
        'items' => current($cache->getStats())['curr_items'],
        'version' => current($cache->getVersion()),
    };
}

const OUTCOMES = [Memcached::RES_SUCCESS, Memcached::RES_NOTFOUND, Memcached::RES_NOTSTORED, Memcached::RES_DATA_EXISTS];

$cache = new Memcached();
$cache->setOptions([Memcached::OPT_BINARY_PROTOCOL => $argv[1] === 'binary', Memcached::OPT_POLL_TIMEOUT => 60_000]);
[$host, $port] = explode(':', getenv('ARCUS_ROUTER_ADDRESS'));
$cache->addServer($host, (int) $port);
while (($line = fgets(STDIN)) !== false) {
    $words = explode(' ', trim($line));
    $result = execute($cache, array_shift($words), $words);
    $answer = is_string($result) ? $result : json_encode($result);
    echo '= ', in_array($cache->getResultCode(), OUTCOMES, true) ? $answer : "failed: {$cache->getResultMessage()}", "\n";
}
