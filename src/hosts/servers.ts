import { readCommandLine, type SimpleCommand } from "../shell/index.ts";

const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`);

const SERVERS = anyOf(`
  nodemon ts-node-dev serve http-server live-server json-server browser-sync webpack-dev-server storybook vite
  uvicorn gunicorn hypercorn daphne streamlit jupyter-lab tensorboard puma rackup air watch watchexec entr
  ngrok cloudflared nginx redis-server mongod mysqld postgres foreman overmind`);
/** Their first words name a script, a task or a subcommand. */
const LAUNCHERS = anyOf(`
  npm pnpm yarn bun deno node tsx turbo nx make just task mise rake mix cargo go dotnet mvnw? gradlew? php python[\\d.]*
  next nuxt nuxi astro remix ng expo gatsby wrangler netlify vercel firebase webpack react-scripts docusaurus
  hugo jekyll mkdocs mdbook zola trunk rails fastapi django-admin manage.py caddy ollama`);
const SERVING =
  /(?:^|[/:._-])(?:dev|develop|serve|server|devserver|runserver|watch|preview|storybook|bootRun)(?:$|[:._-])|^start(?:$|[:.])|^spring-boot:run$/;
const FINITE = /^(?:build|test|pytest|e2e|lint|check|install|ci|add|i|deploy|migrate|compile|generate)(?:$|[:_-])/;
const BY_WORDS = [
  /^(?:tail|journalctl|\S+ (?:\S+ )*logs) (?:\S+ )*(?:-[a-z]*[fF]|--follow)\b/,
  /^(?:docker|podman)[ -]compose (?!.*--(?:abort-on|exit-code))(?:\S+ )*up\b/,
  /^(?:kubectl (?:\S+ )*port-forward|flask (?:\S+ )*run|rails s|php -S|jupyter (?:lab|notebook)|tsc (?:\S+ )*-w)\b/,
];

function runsUntilStopped({ program, words }: SimpleCommand): boolean {
  // These watch a job, and end with it.
  if (program === "gh" || program === "glab") return false;
  if (words.some((word) => /^--watch(?:All)?(?:=true)?$|^--reload$|:watch$/.test(word))) return true;
  if (BY_WORDS.some((pattern) => pattern.test([program, ...words.slice(0, 20)].join(" ")))) return true;
  if (words.some((word) => FINITE.test(word)) && !words.includes("watch")) return false;
  const named = words.filter((word) => !word.startsWith("-")).slice(0, 3);
  if (SERVERS.test(program) || SERVING.test(program)) return true;
  return LAUNCHERS.test(program) && named.some((word) => SERVING.test(word) || SERVERS.test(word));
}

/** Whether a command line starts a server or a watcher, which nobody waits for. What is not known as one is work. */
export function isServer(line: string): boolean {
  return readCommandLine(line, {}).commands.some(runsUntilStopped);
}
