# Four shards as an Indexed Job. When it is complete, apply kubernetes-merge.yml.
# The claim must be ReadWriteMany, and hold the package, with its dependencies, in `package`.
apiVersion: batch/v1
kind: Job
metadata:
  name: testwright-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      volumes:
        - name: work
          persistentVolumeClaim: { claimName: testwright }
      containers:
        - name: shard
          image: REGISTRY/testwright
          volumeMounts: [{ name: work, mountPath: /work }]
          resources:
            requests: { cpu: '2', memory: 2Gi }
          env: [{ name: TESTWRIGHT_MODEL, value: none }]
          envFrom: [{ secretRef: { name: model-key, optional: true } }]
          command: [bash, -euc]
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              # A copy of its own, where a pod that is started again finds its answers.
              if [ ! -d "/work/shards/$shard" ]; then
                mkdir -p /work/shards
                rm -rf "/work/copy-$shard"
                cp -a /work/package "/work/copy-$shard"
                mv "/work/copy-$shard" "/work/shards/$shard"
              fi
              # Exit code 1 says only that this shard kept nothing.
              testwright generate "/work/shards/$shard" --shard "$shard/4" --jobs 2 || [ $? = 1 ]
