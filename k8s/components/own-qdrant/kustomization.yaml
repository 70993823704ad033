# Leaves Qdrant to you, such as a cluster from its Helm chart. Replace the ConfigMap outcrop-index to point at it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: StatefulSet|Service|NetworkPolicy, name: qdrant}
    patch: |-
      $patch: delete
      apiVersion: v1
      kind: Service
      metadata: {name: any}
resources: [network-policy.yaml]
