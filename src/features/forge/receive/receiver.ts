import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";
import * as z from "zod";
import { SECOND } from "../../../core/duration.ts";
import { clip, printable } from "../../../core/text.ts";
import { parseJson } from "../api/http.ts";
import { type Act, sameName } from "../model.ts";
import type { Repository } from "../repositories.ts";
import { type Ignored, translate } from "./translate.ts";

export const LARGEST_BODY = 25 * 1024 * 1024;

export interface Intake {
  repositories(): Repository[];
  /** Resolves with the delivery's number once it is on disk. */
  store(repository: Repository, event: string, act: Act | Ignored): Promise<string>;
}

type Answer = [status: number, text: string];

const TOO_LARGE: Answer = [413, "The limit is 25 MB."];
const envelope = z.object({ action: z.string().optional(), repository: z.object({ full_name: z.string() }) });

/** A server, not yet listening, that takes signed deliveries at any path and serves nothing else. */
export function createReceiver(intake: Intake): Server {
  return createServer({ requestTimeout: 30 * SECOND }, async (request, response) => {
    const [status, text] = await receive(request, intake).catch((): Answer => [503, "It could not be stored."]);
    // Closing the connection is what stops an unread body from being sent in full.
    response.writeHead(status, { "content-type": "text/plain", ...(status >= 400 && { connection: "close" }) });
    response.end(`${text}\n`);
  });
}

async function receive(request: IncomingMessage, intake: Intake): Promise<Answer> {
  const { method, headers } = request;
  if (method !== "POST") return [405, "Only webhook deliveries are served here."];
  if (Number(headers["content-length"]) > LARGEST_BODY) return TOO_LARGE;
  const signature = /^sha256=([\da-f]{64})$/i.exec(String(headers["x-hub-signature-256"]))?.[1];
  if (!signature) return [401, "The delivery is not signed. Give the webhook its secret."];
  if (headers["content-type"]?.includes("urlencoded")) return [415, "Set the content type to application/json."];

  const body = await readBody(request);
  if (!body) return TOO_LARGE;
  const signers = intake.repositories().filter(({ webhook }) => isSigned(body, signature, webhook?.secret));
  if (signers.length === 0) return [401, "The signature is wrong."];

  const payload = parseJson(body.toString());
  const { action, repository: named } = envelope.safeParse(payload).data ?? {};
  if (!named) return [400, "Expected JSON that names a repository."];
  const repository = signers.find(({ owner, name }) => sameName(`${owner}/${name}`, named.full_name));
  if (!repository) return [404, "This repository has not been added."];

  const event = String(headers["x-forgejo-event"] ?? headers["x-gitea-event"] ?? headers["x-github-event"]);
  const name = clip(printable(action ? `${event}.${action}` : event), 60);
  return [
    202,
    `Stored as delivery ${await intake.store(repository, name, translate(repository.kind, event, payload))}.`,
  ];
}

function isSigned(body: Buffer, signature: string, secret: string | undefined): boolean {
  if (!secret) return false;
  return timingSafeEqual(createHmac("sha256", secret).update(body).digest(), Buffer.from(signature, "hex"));
}

/** Undefined as soon as the body passes the limit. */
async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > LARGEST_BODY) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
