# A cache for clients outside Kubernetes, which connect with TLS and log in. See docs/router.md.
# The routers start once the Secret test-tls exists. Have cert-manager write it, or:
#   kubectl create secret tls test-tls --cert=tls.crt --key=tls.key
# The certificate has to name the hosts that clients connect to: the load balancer's, and test-arcus-router.NAMESPACE.svc.cluster.local.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  auth:
    enabled: true
  router:
    tls:
      secretName: test-tls
    service:
      type: LoadBalancer
      loadBalancerSourceRanges:
      - 203.0.113.0/24
