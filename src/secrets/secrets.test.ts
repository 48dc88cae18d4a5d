import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { maskSecrets } from "./index.ts";

/** Secrets stand between ‹ and ›. Keys are put together here, so that no scanner takes this file for a leak. */
const key = (prefix: string) => `‹${prefix}${"a1B2c3D4".repeat(3)}›`;

const MASKED = [
  "log in with password ‹Hunter2xyz› and migrate the tables",
  "log in with password ‹swordfish› and migrate the tables",
  "the admin password ‹swordfish› should work",
  "ssh in as root, pass ‹letmein› then restart",
  "use ‹swordfish› as the password",
  "the password is ‹butterfly›",
  "API key: ‹wonder›",
  "密码：‹wonder›",
  "PASSWORD=‹my.own.word›",
  "PASSWORD=‹/abc/def9›",
  "the password is ‹/usr9/xK2›",
  "password=‹(abc123›",
  "password: ‹[abc123› here",
  "password=‹tiger.lily›",
  "api_key=‹Abc[123]›",
  "password: ‹$ecret›",
  "password: ‹secret›",
  "psql --password ‹testing› shop",
  "gpg --passphrase ‹working› a.gpg",
  "use ‹admin/admin123› to log in",
  "set -x GITHUB_TOKEN ‹wonder›",
  "the pw is ‹swordfish›, then deploy",
  "The password for the staging database is ‹swordfish›.",
  "change the admin password to ‹opensesame› please",
  'my password is "‹two words›" ok',
  "‹Hunter2xyz› is the password",
  "use ‹Hunter2xyz› as my token",
  "sign in as admin / ‹Hunter2xyz›",
  "credentials: ‹admin:Hunter2xyz›",
  "the PIN is ‹4821›",
  "the API key is ‹abc123def456›",
  "password:\n‹Hunter2xyz›",
  "**Password:** ‹swordfish›",
  "try ‹Tr0ub4dor&3› on staging",
  "das Passwort ist ‹Sonnenblume›",
  "le mot de passe est ‹tournesol›",
  "la contraseña es ‹girasol›",
  "войди с паролем ‹Hunter2xyz›",
  "密码是‹Hunter2xyz›然后迁移",
  "パスワードは‹himawari›です",
  "mysql -p‹S3cretPw9›",
  "mysql -u root -p‹swordfish› shop -e 'select 1'",
  "mysqldump -h db -p'‹a b›' shop",
  "deploy --token ‹abc› --force",
  "deploy --api-key=‹abc› --force",
  "curl -sS -u alice:‹wonder› https://example.com",
  "sshpass -p ‹wonder› ssh -p 22 host",
  "docker login -u me -p ‹wonder› example.com",
  "redis-cli -h cache -a ‹wonder› ping",
  "openssl rsa -passin pass:‹wonder› -in a.pem",
  "echo ‹wonder› | sudo -S ls",
  "aws configure set aws_secret_access_key ‹wonder›",
  "CREATE USER a IDENTIFIED BY '‹wonder›';",
  "ALTER ROLE a WITH PASSWORD '‹wonder›';",
  "PGPASSWORD=‹wonder› psql -h db",
  "export STRIPE_KEY='‹wonder›'",
  "DB_PASS=‹wonder›\r\nPORT=80",
  'const clientSecret = "‹wonder›";',
  '{"user":"a","password":"‹won\\"der›","port":5}',
  '-d "{\\"password\\":\\"‹wonder›\\"}"',
  "db:\n  password: ‹correct horse battery›\n  port: 5",
  "- name: DB_PASSWORD\n  value: ‹wonder›",
  "<password>‹wonder›</password>",
  "Server=db;Password=‹wonder›;Database=shop",
  "curl -H 'Authorization: Bearer ‹wonder›' example.com",
  'curl -H "X-Api-Key: ‹wonder›" example.com',
  "Cookie: ‹sid=abc; theme=dark›",
  "postgres://app:‹p@ss/word›@db:5432/shop",
  "redis://:‹wonder›@cache",
  "https://example.com/a?page=2&access_token=‹wonder›&sort=up",
  "https://hooks.slack.com/services/‹T00/B00/abc›",
  ...["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk_live_", "xoxb-", "AIza", "npm_", "hf_"].map(
    (prefix) => `try ${key(prefix)} now`,
  ),
  `‹AKIA${"ABCD2345".repeat(2)}›`,
  "‹eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln›",
  "use ‹q7Zk2Vw9XbT4mRj8LpN3› there",
  "use ‹9f86d081884c7d659a2feaa0c55ad015› there",
  "the token is ‹9f86d081884c7d659a2feaa0c55ad015a3bf4f1b›",
  `key:\n‹-----BEGIN RSA ${"PRIVATE"} KEY-----\nabc\ndef\n-----END RSA PRIVATE KEY-----›\nthanks`,
  `‹-----BEGIN ${"PRIVATE"} KEY-----\nabc›`,
];

const READABLE = [
  "git push --force-with-lease -u origin feature/add-oauth2-login",
  "git push -u origin HEAD:main",
  "git show 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b fd015e2",
  "mkdir -p src/secrets && cp -pr a b && ssh -p 2222 host && pwd && ls build2",
  "docker run -u 1000:1000 -p 8080:80 node:20-alpine",
  "mysql -u root -p shop",
  "date -u +%H:%M",
  "Add a --password flag, and use --password to set it",
  "DB_PASSWORD=/run/secrets/db PWD=/srv/shop/api mysql -p$db_pass",
  "connect(password=self.password, token=get_token())",
  "cat /var/folders/zz/9f86d081884c7d659a2feaa0c55ad015/T/out.log",
  "rm ~/.cache/3f2504e0-4f89-41d3-9a0c-0305e82c3301.jsonl",
  "npx vitest run src/auth/password-reset.test.ts -t 'token expiry'",
  "npm i @types/node@20.19.43 sk-learn-tools",
  'curl -H "Authorization: Bearer $TOKEN" http://localhost:3000/@me',
  "TOKEN=$(cat ~/.token) MAX_TOKENS=4096 run --password-file ./pw.txt",
  "const token = await getToken(); password: string; secret = process.env.SECRET",
  "Should I hash the password with bcrypt or argon2?",
  "Which password should I use for the staging database?",
  "The password is stored in plain text. Add a password reset flow?",
  "The key is to cache the token, as the tests pass on Node 20.",
  "Rename getUserByIdOrNullV2 and XMLHttpRequestUpload in 20240101120000_add_users.sql",
  "ssh -i deploy.pem ec2-user@host1 && grep -r password src",
  "Add password validation, and hash the passwords properly",
  "grep 'API_KEY=' .env; rm -rf build",
  'TOKEN="x$(rm -rf build)" deploy',
  "The login broke on web-01 after 3f2a9c1d4e",
  "git clone git@github.com:acme/shop.git",
];

describe("maskSecrets", () => {
  it.each(MASKED)("masks %j, and nothing more the second time", (marked) => {
    const expected = marked.replace(/‹[^›]*›/g, "[secret]");
    expect(maskSecrets(marked.replace(/[‹›]/g, ""))).toBe(expected);
    expect(maskSecrets(expected)).toBe(expected);
  });

  it.each(READABLE)("leaves %j", (text) => expect(maskSecrets(text)).toBe(text));

  it("masks every word of a passphrase", () => {
    expect(maskSecrets("the passphrase is correct horse battery and then deploy")).not.toMatch(/horse|battery/);
  });

  it("masks the secrets that the caller knows, whatever they look like", () => {
    expect(maskSecrets("it said tulip twice: tulip", ["tulip", ""])).toBe("it said [secret] twice: [secret]");
  });

  it("masks nearly every generated key that has no name or prefix", () => {
    const bytes = fc.sample(fc.infiniteStream(fc.noBias(fc.nat(255))), { seed: 1, numRuns: 300 });
    const keys = bytes.map((stream) => Buffer.from([...stream.take(30)]).toString("base64"));
    expect(keys.filter((each) => maskSecrets(each) !== "[secret]").length).toBeLessThanOrEqual(6);
  });
});
