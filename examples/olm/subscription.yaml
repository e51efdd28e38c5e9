apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: arcus-operator
  namespace: arcus-system
spec:
  name: arcus-operator
  channel: stable
  source: arcus
  sourceNamespace: olm
  installPlanApproval: Automatic
