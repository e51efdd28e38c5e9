resources:
- manager.yaml
- metrics_service.yaml
