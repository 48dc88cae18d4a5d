import { createServer, type IncomingMessage, type Server } from "node:http";
import { SECOND } from "../../../core/duration.ts";
import { clip, printable } from "../../../core/text.ts";
import type { Translation } from "../api/forge.ts";
import { parseJson } from "../api/http.ts";
import { FORGES } from "../api/index.ts";
import { sameName } from "../model.ts";
import type { Repository } from "../repositories.ts";

export const LARGEST_BODY = 25 * 1024 * 1024;

export interface Recipient {
  repositories(): Repository[];
  /** Asks the forge what the repository is called today. */
  locate(repository: Repository): Promise<Repository>;
  /** Resolves with the delivery's number once it is on disk. */
  store(repository: Repository, event: string, act: Translation["act"]): Promise<string>;
}

type Answer = [status: number, text: string];

const TOO_LARGE: Answer = [413, "The limit is 25 MB."];

/** A server, not yet listening, that takes signed deliveries at any path and serves nothing else. */
export function createReceiver(recipient: Recipient): Server {
  return createServer({ requestTimeout: 30 * SECOND }, async (request, response) => {
    const [status, text] = await receive(request, recipient).catch((): Answer => [503, "It could not be stored."]);
    // Closing the connection is what stops an unread body from being sent in full.
    response.writeHead(status, { "content-type": "text/plain", ...(status >= 400 && { connection: "close" }) });
    response.end(`${text}\n`);
  });
}

async function receive(request: IncomingMessage, recipient: Recipient): Promise<Answer> {
  const { method, headers } = request;
  if (method !== "POST") return [405, "Only webhook deliveries are served here."];
  if (Number(headers["content-length"]) > LARGEST_BODY) return TOO_LARGE;
  const verifiers = new Map(Object.values(FORGES).map(({ kind, verifier }) => [kind, verifier(headers)]));
  if (![...verifiers.values()].some(Boolean)) return [401, "The delivery is not signed. Give the webhook its secret."];
  if (headers["content-type"]?.includes("urlencoded")) return [415, "Set the content type to application/json."];

  const body = await readBody(request);
  if (!body) return TOO_LARGE;
  const signers = recipient
    .repositories()
    .filter(({ kind, webhook }) => webhook?.secret && verifiers.get(kind)?.(body, webhook.secret));
  const [signer] = signers;
  if (!signer) return [401, "The signature is wrong."];

  const found = FORGES[signer.kind].translate(headers, parseJson(body.toString()));
  if (!found) return [400, "Expected JSON that names a repository."];
  const event = clip(printable(found.event), 60);
  const isNamed = ({ owner, name }: Repository): boolean => sameName(`${owner}/${name}`, found.repository);
  // Under another name, it has been renamed, or someone has given its secret to a second webhook.
  const repository = signers.find(isNamed) ?? (await recipient.locate(signer));
  if (isNamed(repository)) return [202, `Stored as delivery ${await recipient.store(repository, event, found.act)}.`];
  const reason = `it is about ${clip(printable(found.repository), 200)}, which has not been added`;
  await recipient.store(signer, event, { type: "ignored", reason });
  return [404, "This repository has not been added."];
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
