resources:
- bases/jam2in.com_memcacheds.yaml
