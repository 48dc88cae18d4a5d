import { type Span, VALUE, valuesIn } from "./span.ts";

/** The rest of one simple command, up to the flag. */
const WORDS = String.raw`(?:(?:"[^"\n]{0,400}"|'[^'\n]{0,400}'|\\\r?\n|[^\n;|&"']){0,400}?[ \t])?`;

/** Programs, and what stands before a secret among their arguments. The same flags mean other things elsewhere. */
const ARGUMENTS: [programs: string, lead: string][] = [
  [String.raw`mysql\w{0,10}|mariadb[\w-]{0,10}|7z[az]?|unrar|rar`, "-p"],
  [String.raw`mysql\w{0,10}|mariadb`, String.raw`-p (?=\S{0,40}\d)`],
  [
    String.raw`mongo\w{0,10}|(?:docker|podman|helm registry|az|oc|cf|skopeo|oras) login|security unlock-keychain`,
    "-p ?",
  ],
  ["sshpass", "(?<=sshpass (?:-v )?)-p ?"],
  ["redis-cli|valkey-cli", "(?:-a|--pass|AUTH|auth) "],
  [String.raw`sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_\w{3}|ssh-keygen`, "-P ?"],
  ["ssh-keygen", "-N ?"],
  ["useradd|usermod", "-p "],
  ["kubectl create secret", String.raw`--from-literal[ =][\w.-]{1,80}=`],
  [String.raw`ldap\w{1,10}|security add-\w{1,10}-password`, "-w ?"],
  ["openssl", "(?:-k |-pass(?:in|out)? pass:)"],
  ["keytool|jarsigner", String.raw`-\w{0,4}(?:store|key)pass `],
  ["gh (?:secret|variable) set", "(?:-b|--body)[ =]"],
  ["vault login", "(?<=login )(?!-)"],
  ["htpasswd", String.raw`-\w{0,4}b\w{0,4} (?:\S{1,200} ){1,2}(?=\S{1,200}(?:$|\s[;|&]))`],
  ["curl", String.raw`(?:-b|--cookie) (?=\S{1,80}=)`],
];

const PATTERNS = [
  ...ARGUMENTS.map(([programs, lead]) => new RegExp(String.raw`\b(?:${programs})[ \t]${WORDS}${lead}(${VALUE})`, "gm")),
  new RegExp(
    String.raw`\b(?:curl|https?|xh|smbclient|lftp)[ \t]${WORDS}(?:-[a-zA-Z]{0,5}[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?[\w.@+\\$-]{0,100}[:%,](?!//)((?<=["']\S{1,101})[^"'\n]+|[^\s"']+)`,
    "g",
  ),
  new RegExp(String.raw`\bidentified (?:with \w{1,40} )?by (${VALUE})`, "gi"),
  new RegExp(String.raw`\b(?:requirepass|masterauth) (${VALUE})`, "g"),
  /\b(?:echo|printf) (?:-n )?("[^"\n]{1,200}"|'[^'\n]{1,200}'|\S{1,200})(?= ?\| ?[^\n|]{0,200}(?:sudo -S|passwd|--password-stdin|--with-token|secret (?:set|put|create)))/g,
];

/** Secrets that only their place in a command gives away. */
export function findInCommands(text: string): Span[] {
  return PATTERNS.flatMap((pattern) => valuesIn(text, pattern));
}
