# A cache whose clients have to log in. The username and password of the user "app" are in the binding, the Secret test-arcus-mc.
# See docs/authentication.md.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  auth:
    enabled: true
    users:
    # Its password is generated, and is in the Secret test-arcus-mc-user-reports.
    - name: reports
      permissions: [kv, btree, scan]
    # Its password is your own. Until that Secret exists the cache is Degraded, and serves the other users:
    #   kubectl create secret generic ops-login --from-literal=password="$(openssl rand -hex 16)"
    - name: ops
      permissions: [flush, admin]
      secretName: ops-login
