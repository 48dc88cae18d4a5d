import { defineRule } from "../../core/rule.ts";

const SECRETS = [
  // Without the stars, these would take in a folder of that name, such as a Python environment.
  ...["**/.env", "**/kubeconfig"],
  ...[".env.*", "*.env", ".envrc.local", ".dev.vars", "*.secret", "{,.}secrets.{json,yml,yaml,toml}"],
  ...["*.{pem,key,p12,pfx,jks,keystore,ppk,kdbx}", "id_{rsa,dsa,ecdsa,ed25519}*", "*.tfstate", "*.tfstate.backup"],
  ...[".netrc", ".pgpass", ".pypirc", ".git-credentials", ".vault-token", ".htpasswd", "{,.}credentials.json"],
  ...["service-account*.json", "client_secret*.json", "application_default_credentials.json"],
  ...["**/.ssh", "**/.ssh/**", "**/.gnupg/**", "**/.aws/credentials", "**/.kube/config", "**/.docker/config.json"],
  ...["**/.cargo/credentials*", "**/.config/gh/hosts.yml", "~/.npmrc"],
];

const EXAMPLE = "{example,examples,sample,template,tpl,tmpl,dist,defaults,schema}";
const NO_SECRETS = [
  ...[
    `*[._-]${EXAMPLE}`,
    `*[._-]${EXAMPLE}.*`,
    `${EXAMPLE}[._-]*`,
    ".env.*.{ts,js,mjs,cjs,md}",
    ".env.{ts,js,mjs,cjs,md}",
  ],
  ...["*.pub", "*{public,pubkey}*.{pem,key}", "{cert,chain,fullchain,cacert,ca,ca-bundle}.pem", "*[._-]{cert,crt}.pem"],
  ...["**/.ssh/{config,known_hosts,known_hosts.old}"],
];

export const secretFiles = defineRule({
  name: "secret_files",
  label: "Secret files",
  description: "Asks before an agent reads or edits .env, keys and the like, but not their examples",
  on: "tool.requested",
  enabled: false,
  if: { path: SECRETS },
  unless: { path: NO_SECRETS },
  verdict: "ask",
  // So that it also holds while the daemon is down.
  on_error: "deny",
  check: ({ matched: { paths } }) => ({ text: `${paths.slice(0, 5).join(", ")} may hold secrets.` }),
});
