# shellcheck shell=bash
# api PATH [CURL OPTIONS]: a request to the API server, under the pod's service account.
api() {
  local path=$1 account=/var/run/secrets/kubernetes.io/serviceaccount host=$KUBERNETES_SERVICE_HOST
  local reply
  shift
  if [[ $host == *:* ]]; then host=[$host]; fi
  if ! reply=$(curl --silent --show-error --fail-with-body --max-time 30 --noproxy '*' \
    --cacert "$account/ca.crt" --header @<(echo "Authorization: Bearer $(<"$account/token")") \
    "$@" "https://$host:$KUBERNETES_SERVICE_PORT/api/v1/$path"); then
    jq --raw-output '.message // empty' <<<"$reply" >&2
    return 1
  fi
  printf '%s\n' "$reply"
}
