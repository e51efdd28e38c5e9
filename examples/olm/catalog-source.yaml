# On OpenShift, use the namespace openshift-marketplace here and in the Subscription.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: arcus
  namespace: olm
spec:
  displayName: ARCUS
  sourceType: grpc
  image: ghcr.io/arcus-operator/arcus-operator-catalog:latest
  grpcPodConfig:
    securityContextConfig: restricted
  updateStrategy:
    registryPoll:
      interval: 30m
