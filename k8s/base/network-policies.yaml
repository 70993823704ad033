# A connection needs its caller's egress and its target's ingress. Within the namespace egress is open, so the
# ingress rules below say who calls whom.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gateway}
  ingress:
    - ports: [{port: 7420}, {port: 7480}]  # from anywhere: these ask for an API key
    - ports: [{port: 7421}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: ingest}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ingest
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: ingest}
  ingress:
    - ports: [{port: 7422}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: gateway}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: extraction
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: extraction}
  ingress:
    - ports: [{port: 7423}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [gateway, ingest, classification, descriptors, search]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: classification
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: classification}
  ingress:
    - ports: [{port: 7424}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [gateway, ingest]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: search
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: search}
  ingress:
    - ports: [{port: 7425}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: gateway}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: descriptors
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: descriptors}
  ingress:
    - ports: [{port: 7426}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [gateway, ingest, classification, search]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: redis}
  ingress:
    - ports: [{port: 6379}]
      from:
        - podSelector:
            matchLabels: {outcrop/queue: "true"}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: qdrant
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: qdrant}
  ingress:
    - ports: [{port: 6333}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: search}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: {outcrop/service: "true"}
  ingress:
    - ports: [{port: 9090}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
---
# A policy cannot name a host. Narrow this to your store's addresses with `to`, and change the port if it has another.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: store
spec:
  podSelector:
    matchLabels: {outcrop/store: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: model-downloads
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: models}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
