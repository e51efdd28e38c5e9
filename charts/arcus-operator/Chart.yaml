apiVersion: v2
name: arcus-operator
description: Runs ARCUS cache clusters and their ZooKeeper ensembles.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
home: https://github.com/arcus-operator/arcus-operator
icon: https://raw.githubusercontent.com/arcus-operator/arcus-operator/main/config/manifests/icon.svg
keywords: [arcus, cache, memcached, zookeeper]
