import * as z from "zod";
import { onlyThePerson } from "../../../core/caller.ts";
import type { Context } from "../../../core/context.ts";
import { type Conversation, findNamed, nameOf } from "../../../core/conversation.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { defineCommand, defineListener } from "../../../core/feature.ts";
import { findSubject, loadRepositories, type Subject, subjectKey } from "../repositories.ts";
import { ForgeStore } from "../store.ts";
import { followSubject, unfollowSubject } from "./follows.ts";

function placeOf(context: Context, reference: string): Subject {
  return findSubject(loadRepositories(context.stateFolder), reference);
}

export const follow = defineCommand({
  openToAgents: "as themselves",
  input: z.object({ subject: z.string(), conversation: z.string().optional() }),
  run(context, input, caller): { subject: string; conversation: string; wakes: boolean } {
    const place = placeOf(context, input.subject);
    const { id, abilities } = chooseConversation(context, input.conversation ?? context.conversation?.id);
    if (caller.is === "agent" && id !== caller.conversation?.id)
      throw onlyThePerson("make another conversation follow a subject", caller.conversation);
    followSubject(new ForgeStore(context), place, id);
    return { subject: subjectKey(place), conversation: id, wakes: abilities.wake };
  },
});

export const unfollow = defineCommand({
  openToAgents: "as themselves",
  input: z.object({ subject: z.string() }),
  run(context, input, caller): { subject: string } {
    const place = placeOf(context, input.subject);
    const store = new ForgeStore(context);
    const { follower } = store.subject(place);
    if (caller.is === "agent" && follower !== undefined && follower !== caller.conversation?.id)
      throw onlyThePerson("take a subject from another conversation", caller.conversation);
    unfollowSubject(store, place);
    return { subject: subjectKey(place) };
  },
});

function chooseConversation(context: Context, name: string | undefined): Conversation {
  if (name !== undefined) return findNamed(context.conversations(), name);
  const here = context.conversations().filter(({ project }) => project === context.project);
  const [only, second] = here;
  if (!only) throw new Refusal("No conversation is live in this project. Start one, or name one with --conversation.");
  if (second) throw new Refusal(`Choose a conversation with --conversation: ${here.map(nameOf).join(", ")}`);
  return only;
}

export const onFollowed = defineListener("subject.followed", (context, { conversation, origin, data }) => {
  if (origin === "replay" || !conversation) return;
  const store = new ForgeStore(context);
  try {
    const place = placeOf(context, data.reference);
    if (data.following) followSubject(store, place, conversation);
    else if (store.subject(place).follower === conversation) unfollowSubject(store, place);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (data.following) store.notify({ key: "follow", text: `An agent cannot follow a subject: ${messageOf(error)}` });
  }
});
