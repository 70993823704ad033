# Scales ingest and extraction on the backlog, through KEDA in the namespace `keda`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scalers.yaml]

# The overlay knows how many replicas of extraction there may be.
replacements:
  - source: {kind: HorizontalPodAutoscaler, name: extraction, fieldPath: spec.minReplicas}
    targets:
      - select: {kind: ScaledObject, name: extraction}
        fieldPaths: [spec.minReplicaCount]
  - source: {kind: HorizontalPodAutoscaler, name: extraction, fieldPath: spec.maxReplicas}
    targets:
      - select: {kind: ScaledObject, name: extraction}
        fieldPaths: [spec.maxReplicaCount]

# KEDA makes autoscalers of its own. Unlike a patch, a transformer runs after the replacements.
transformers:
  - |-
    apiVersion: builtin
    kind: PatchTransformer
    metadata: {name: no-autoscalers}
    target: {kind: HorizontalPodAutoscaler}
    patch: '{$patch: delete, apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: any}}'
