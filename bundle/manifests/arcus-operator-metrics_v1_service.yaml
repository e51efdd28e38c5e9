apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: arcus-operator
  name: arcus-operator-metrics
spec:
  ports:
  - name: https-metrics
    port: 8443
    targetPort: https-metrics
  selector:
    app.kubernetes.io/name: arcus-operator
status:
  loadBalancer: {}
