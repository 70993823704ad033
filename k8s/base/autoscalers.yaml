# Ingest waits for extraction much of the time, so its target is low: otherwise neither would look busy enough to grow.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ingest
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ingest}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 30}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: extraction
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: extraction}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
