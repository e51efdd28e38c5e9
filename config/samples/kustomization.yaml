resources:
- arcusmemcached.yaml
