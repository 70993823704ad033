apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: own-qdrant
  namespace: outcrop
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: search}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6333}]
