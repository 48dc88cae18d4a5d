import { expect, test } from "vitest";
import { isServer } from "./servers.ts";

test.each([
  ...["npm run dev", "cd web && PORT=3001 pnpm dev > log 2>&1", "npm ci && npm start", "npx vite", "make serve"],
  ...["python3 -m http.server 8000", "uv run uvicorn app:app", "python manage.py runserver", "node src/server.js"],
  ...[
    "docker compose up db",
    "tail -f app.log",
    "npx tsc -w",
    "jest --watch",
    "bundle exec rails s",
    "./gradlew bootRun",
  ],
])("%s runs until it is stopped", (line) => expect(isServer(line)).toBe(true));

test.each([
  ...["make", "npm test", "npm run build:dev", "npx vite build", "cargo build --bin server", "go test ./server/..."],
  ...["gh run watch 12", "gh pr checks --watch", "sleep 100", "python train.py", "npm test 2>&1 | tail -20"],
  ...["python -m pytest tests/server", "docker compose up --exit-code-from tests", "npx jest server.test.ts"],
  "./scripts/start-migration.sh",
])("%s is work", (line) => expect(isServer(line)).toBe(false));
