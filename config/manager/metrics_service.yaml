apiVersion: v1
kind: Service
metadata:
  name: arcus-operator-metrics
spec:
  selector:
    app.kubernetes.io/name: arcus-operator
  ports:
  - name: https-metrics
    port: 8443
    targetPort: https-metrics
