resources:
- arcusmemcached.yaml
- arcuszookeeper.yaml
