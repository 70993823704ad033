apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: ingest
  namespace: outcrop
spec:
  scaleTargetRef: {name: ingest}
  minReplicaCount: 1  # not 0: it also answers `extract`
  maxReplicaCount: 16
  # A replica for each targetValue of documents, in the lane that asks for more. Any gateway reports the whole backlog.
  triggers:
    - type: metrics-api
      name: single
      metadata:
        url: http://gateway.outcrop.svc:9090/metrics
        format: prometheus
        valueLocation: outcrop_backlog_documents{lane="single"}
        targetValue: "5"
    - type: metrics-api
      name: bulk
      metadata:
        url: http://gateway.outcrop.svc:9090/metrics
        format: prometheus
        valueLocation: outcrop_backlog_documents{lane="bulk"}
        targetValue: "50"
    - type: metrics-api
      name: refresh
      metadata:
        url: http://gateway.outcrop.svc:9090/metrics
        format: prometheus
        valueLocation: outcrop_backlog_documents{lane="refresh"}
        targetValue: "500"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: extraction
  namespace: outcrop
spec:
  scaleTargetRef: {name: extraction}
  minReplicaCount: 1  # these two are replaced by the overlay's
  maxReplicaCount: 1
  triggers:
    - type: metrics-api
      name: bulk
      metadata:
        url: http://gateway.outcrop.svc:9090/metrics
        format: prometheus
        valueLocation: outcrop_backlog_documents{lane="bulk"}
        targetValue: "50"
    - type: metrics-api
      name: refresh
      metadata:
        url: http://gateway.outcrop.svc:9090/metrics
        format: prometheus
        valueLocation: outcrop_backlog_documents{lane="refresh"}
        targetValue: "500"
    - type: cpu  # for queries and evaluations, which are in no backlog
      metricType: Utilization
      metadata: {value: "60"}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: keda
  namespace: outcrop
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gateway}
  ingress:
    - ports: [{port: 9090}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: keda}
