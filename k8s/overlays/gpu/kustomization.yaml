# Extraction on NVIDIA GPUs, one to a pod. The nodes need NVIDIA's driver and device plugin.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - path: extraction.yaml
  - patch: |-
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: extraction}
      spec: {minReplicas: 1, maxReplicas: 4}
