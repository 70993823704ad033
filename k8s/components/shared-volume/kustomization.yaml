# Keeps the store on a volume in place of S3. It needs hard links and, on NFS, the mount option lookupcache=positive.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [claim.yaml]
patches:
  - path: mount.yaml
    target: {kind: Deployment|StatefulSet, labelSelector: outcrop/store}
  - patch: |-
      $patch: delete
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: store}
