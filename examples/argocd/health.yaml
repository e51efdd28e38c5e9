# Teaches Argo CD the health of both kinds:
#
#   kubectl patch configmap argocd-cm --namespace argocd --patch-file examples/argocd/health.yaml
data:
  resource.customizations.health.jam2in.com_ArcusMemcached: &script |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "waiting for the operator to see this spec"}
    end
    local holds = {}
    for _, condition in ipairs(status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
    end
    local health = "Progressing"
    if holds.Degraded then
      health = "Degraded"
    elseif obj.spec.paused then
      health = "Suspended"
    elseif holds.Ready then
      health = "Healthy"
    end
    return {status = health, message = status.message or ""}
  resource.customizations.health.jam2in.com_ArcusZookeeper: *script
