resources:
- service_account.yaml
- role.yaml
- role_binding.yaml
- own_namespace.yaml
- metrics.yaml
- user_roles.yaml
