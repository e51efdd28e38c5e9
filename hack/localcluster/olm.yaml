# OLM's two controllers. Its package server is left out: only consoles and "kubectl get packagemanifests" use it.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Namespace
  metadata: {name: olm}
- apiVersion: v1
  kind: ServiceAccount
  metadata: {name: controllers, namespace: olm}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: olm-controllers}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
  subjects:
  - {kind: ServiceAccount, name: controllers, namespace: olm}
- apiVersion: operators.coreos.com/v1
  kind: OLMConfig
  metadata: {name: cluster}
- apiVersion: v1
  kind: Pod
  metadata: {name: olm-operator, namespace: olm}
  spec:
    serviceAccountName: controllers
    containers:
    - name: olm
      image: quay.io/operator-framework/olm:local
      command: [olm, --namespace=olm, --writeStatusName=, --writePackageServerStatusName=]
- apiVersion: v1
  kind: Pod
  metadata: {name: catalog-operator, namespace: olm}
  spec:
    serviceAccountName: controllers
    containers:
    - name: catalog
      image: quay.io/operator-framework/olm:local
      command:
      - catalog
      - --namespace=olm
      - --writeStatusName=
      - --set-workload-user-id=true
      - --util-image=quay.io/operator-framework/olm:local
      - --opmImage=quay.io/operator-framework/opm:latest
