# shellcheck shell=bash disable=SC2034
# Read by ZooKeeper's own scripts. Debian's version ignores the variables that the official image honours.
JAVA=java
ZOOCFG=$ZOOCFGDIR/zoo.cfg
CLASSPATH="$ZOOCFGDIR:/usr/share/java/*"
# Test machines have few cores for many servers, and the optimizing compiler would take them all.
SERVER_JVMFLAGS="-XX:TieredStopAtLevel=1 -Xmx${ZK_SERVER_HEAP:-1000}m ${SERVER_JVMFLAGS:-}"
