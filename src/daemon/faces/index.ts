import * as z from "zod";
import { type AgentAccess, admit } from "../../core/caller.ts";
import { MINUTE } from "../../core/duration.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { validate } from "../../core/validation.ts";
import { createGit } from "../../git/index.ts";
import { CATCH_UP } from "../commands/command.ts";
import type { Daemon } from "../daemon.ts";
import { CALLER_HEADER } from "../protocol.ts";
import type { Router } from "../router.ts";
import { Face } from "./face.ts";
import { Faces } from "./faces.ts";
import { answer, opening, prompt, update } from "./protocol.ts";

/** As long as a Lua rule's condition may take. */
const LONGEST_GIT = 10 * MINUTE;

/** Adds the routes of editors and panels, takes nudges to the person, and returns the way to stop. */
export function mountFaces(router: Router, daemon: Daemon): () => void {
  const faces = new Faces(daemon);
  const { editors, lua } = faces;

  router.post("/v1/faces", async (exchange) => {
    const given = validate(opening, JSON.parse(exchange.body));
    const caller = await daemon.callers.of(exchange.header(CALLER_HEADER), daemon.machine.projectOf(given.profile.cwd));
    const { response } = exchange;
    if (response.destroyed) return;
    const face = new Face({ ...given, caller }, response.writeHead(200, { "content-type": "application/x-ndjson" }));
    response.on("close", () => faces.leave(face));
    faces.join(face);
    await faces.update(face, given).catch((error) => {
      daemon.log(`A face could not open: ${messageOf(error)}`);
      faces.leave(face);
    });
  });

  const route = <Input extends z.ZodType>(
    name: string,
    input: Input,
    run: (face: Face, given: z.output<Input>) => unknown,
    access: AgentAccess = {},
  ): void => {
    router.post(`/v1/faces/:id/${name}`, async (exchange) => {
      const given = validate(input, JSON.parse(exchange.body));
      const face = faces.roster.get(exchange.params.id ?? "");
      if (!face) throw new Refusal("This editor is not connected.");
      admit(face.caller, access);
      return exchange.sendJson({ result: (await run(face, given)) ?? null });
    });
  };
  route("update", update, (face, given) => faces.update(face, given), { openToAgents: "as themselves" });
  route("answer", answer, (face, given) => face.answered(given));
  route("claim", z.unknown(), (face) => editors.claim(face).finally(() => faces.refresh()));
  route("shown", z.unknown(), (face) => editors.settle(face, true));
  route("unclaim", z.unknown(), (face) => {
    editors.settle(face, false);
    faces.refresh();
  });
  route("prompt", prompt, async (face, given) => {
    const entry = await lua.prompt(face, { ...given, project: given.project && faces.projectOf(face, given.project) });
    if (entry) lua.announce(entry, given.interrupt);
  });
  route("check", z.object({ cwd: z.string(), rule: z.string().optional() }), async (face, { cwd, rule }) => {
    const project = faces.projectOf(face, cwd);
    await daemon.folders.prepare(project, { now: true });
    await daemon.engine.catchUp(CATCH_UP);
    return lua.check(face, project, rule);
  });
  route("git", z.object({ cwd: z.string(), args: z.array(z.string()) }), (face, { cwd, args }) => {
    const exec = daemon.environments.exec(faces.projectOf(face, cwd), { cwd });
    return createGit(exec).run(args, { timeout: LONGEST_GIT });
  });

  return () => faces.close();
}
