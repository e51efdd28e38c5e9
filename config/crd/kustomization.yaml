resources:
- bases/jam2in.com_memcacheds.yaml
- bases/jam2in.com_zookeepers.yaml
