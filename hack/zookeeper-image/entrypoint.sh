#!/bin/bash
# Keeps the contract of the official image's entry point: configuration from ZOO_ variables, written once.
set -eu

if [[ ! -e $ZOO_CONF_DIR/zoo.cfg ]]; then
  read -ra extra <<<"${ZOO_SERVERS:-server.1=localhost:2888:3888;2181} ${ZOO_CFG_EXTRA:-}"
  printf '%s\n' "dataDir=$ZOO_DATA_DIR" "dataLogDir=$ZOO_DATA_LOG_DIR" \
    "tickTime=${ZOO_TICK_TIME:-2000}" "initLimit=${ZOO_INIT_LIMIT:-5}" "syncLimit=${ZOO_SYNC_LIMIT:-2}" \
    "maxClientCnxns=${ZOO_MAX_CLIENT_CNXNS:-60}" "standaloneEnabled=${ZOO_STANDALONE_ENABLED:-true}" \
    "admin.enableServer=${ZOO_ADMINSERVER_ENABLED:-true}" "4lw.commands.whitelist=${ZOO_4LW_COMMANDS_WHITELIST:-srvr}" \
    "${extra[@]}" >"$ZOO_CONF_DIR/zoo.cfg"
fi
[[ -e $ZOO_DATA_DIR/myid ]] || echo "${ZOO_MY_ID:-1}" >"$ZOO_DATA_DIR/myid"
exec "$@"
