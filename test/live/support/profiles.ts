import type { Reply } from "./model.ts";

export const HOSTS = ["claude-code", "pi", "codex", "opencode", "gemini"] as const;
export type HostName = (typeof HOSTS)[number];

/** How to run one host offline, and what its own tools are called. */
export interface Profile {
  command: string;
  env(url: string): Record<string, string>;
  /** Settings files by their path in the home folder. */
  files(url: string, project: string): Record<string, string | object>;
  run(prompt: string): string[];
  resume(prompt: string): string[];
  /** What the terminal shows once it takes a prompt. */
  ready: RegExp;
  /** How many presses of Esc interrupt a turn. */
  escapes: number;
  /** It tells no hook of an interrupt, so the turn looks to Tactful as if it still ran. */
  hidesEscape?: boolean;
  shell(command: string): { tool: string; input: object };
  write(path: string, content: string): Reply;
  /** A change to a settings file, after which the shell tool needs the person's permission. */
  cautious?: { file: string; replace: RegExp; by: string; input?: object };
  /** Arguments that stop the host's background process. */
  stop?: string[];
}

const KEY = "dummy-key";

export const profiles: Record<HostName, Profile> = {
  "claude-code": {
    command: "claude",
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
    files: (_, project) => ({
      ".claude.json": {
        hasCompletedOnboarding: true,
        hasSeenAutoDefaultNudge: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      },
      ".claude/settings.json": { permissions: { defaultMode: "acceptEdits", allow: ["Bash"] } },
    }),
    run: (prompt) => ["-p", prompt],
    resume: (prompt) => ["-c", "-p", prompt],
    ready: /shift\+tab|for shortcuts/,
    escapes: 1,
    shell: (command) => ({ tool: "Bash", input: { command } }),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    cautious: { file: ".claude/settings.json", replace: /"defaultMode"/, by: '"ask": ["Bash"], "defaultMode"' },
  },

  pi: {
    command: "pi",
    env: () => ({ PI_OFFLINE: "1" }),
    files: (baseUrl) => ({
      ".pi/agent/models.json": {
        providers: { mock: { baseUrl, api: "anthropic-messages", apiKey: KEY, models: [{ id: "mock-1" }] } },
      },
      ".pi/agent/settings.json": {
        defaultProvider: "mock",
        defaultModel: "mock-1",
        compaction: { keepRecentTokens: 20 },
      },
    }),
    run: (prompt) => ["-p", prompt],
    resume: (prompt) => ["-c", "-p", prompt],
    ready: /mock-1/,
    escapes: 1,
    shell: (command) => ({ tool: "bash", input: { command } }),
    write: (path, content) => ({ tool: "write", input: { path, content } }),
  },

  codex: {
    command: "codex",
    env: () => ({ MOCK_KEY: KEY }),
    files: (url, project) => ({
      ".codex/app-server-daemon/settings.json": { updater: { autoUpdateEnabled: false }, shutdownGraceSeconds: 0 },
      ".codex/config.toml": `model = "mock-1"
model_provider = "mock"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"

[analytics]
enabled = false

[tools.update_plan]
enabled = true
`,
    }),
    run: (prompt) => ["exec", prompt],
    resume: (prompt) => ["exec", "resume", "--last", prompt],
    ready: /mock-1 .*·/,
    escapes: 1,
    shell: (cmd) => ({ tool: "exec_command", input: { cmd, login: false } }),
    write: (path, content) => {
      const lines = content.trimEnd().replaceAll(/^/gm, "+");
      const patch = `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch`;
      return { tool: "exec_command", input: { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH`, login: false } };
    },
    cautious: {
      file: ".codex/config.toml",
      replace: /approval_policy.*\n.*/,
      by: 'approval_policy = "on-request"\nsandbox_mode = "read-only"',
      input: { sandbox_permissions: "require_escalated", justification: "It writes a file." },
    },
    stop: ["app-server", "daemon", "stop"],
  },

  opencode: {
    command: "opencode",
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
      npm_config_fetch_retries: "0",
    }),
    files: (url) => ({
      ".config/opencode/opencode.json": {
        $schema: "https://opencode.ai/config.json",
        model: "mock/mock-1",
        provider: {
          mock: {
            npm: "@ai-sdk/anthropic",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { "mock-1": { limit: { context: 128_000, output: 4096 } } },
          },
        },
      },
    }),
    run: (prompt) => ["run", ...prompt.split(" ")],
    resume: (prompt) => ["run", "-c", ...prompt.split(" ")],
    ready: /mock-1/,
    escapes: 2,
    shell: (command) => ({ tool: "bash", input: { command, description: "Run a command" } }),
    write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
    cautious: { file: ".config/opencode/opencode.json", replace: /^{/, by: '{ "permission": { "bash": "ask" },' },
  },

  gemini: {
    command: "gemini",
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
    files: (_, project) => ({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        model: { name: "gemini-2.5-pro" },
        tools: { allowed: ["run_shell_command", "write_file", "write_todos"] },
      },
      ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
    }),
    run: (prompt) => ["-p", prompt],
    resume: (prompt) => ["-r", "latest", "-p", prompt],
    ready: /Type your message/,
    escapes: 1,
    hidesEscape: true,
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    cautious: { file: ".gemini/settings.json", replace: /"run_shell_command",/, by: "" },
  },
};
