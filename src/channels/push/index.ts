import { join } from "node:path";
import { formatRelative } from "../../core/duration.ts";
import { messageOf, Refusal, unknownWord } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import { stampOf } from "../../system/files.ts";
import type { Surroundings } from "../surroundings.ts";
import { PushChannel } from "./channel.ts";
import type { Request } from "./kind.ts";
import { KINDS, loadChannels, type SavedChannel, saveChannels } from "./saved.ts";

export interface ChannelStatus {
  name: string;
  kind: string;
  to: string;
  answers: boolean;
  lastSent: number | null;
  lastError: string | null;
}

/** The push channels that the person has added. They are in a file of their own, and no config can add one. */
export class PushChannels {
  readonly #around: Surroundings;
  readonly #path: string;
  #open: PushChannel[] = [];
  #stamp: string | undefined;
  #damage: string | undefined;
  #isClosed = false;

  constructor(around: Surroundings) {
    this.#around = around;
    this.#path = join(around.stateFolder, "channels.json");
  }

  /** As the file has them now. */
  all(): PushChannel[] {
    const stamp = stampOf([this.#path]);
    if (stamp === this.#stamp || this.#isClosed) return this.#open;
    this.#stamp = stamp;
    let saved: SavedChannel[] = [];
    try {
      saved = loadChannels(this.#path);
      this.#damage = undefined;
    } catch (error) {
      this.#damage = messageOf(error);
    }
    this.#around.engine().reportProblem("channels", this.#damage);
    for (const channel of this.#open) channel.close();
    this.#open = saved.map((each) => this.#channelOf(each));
    for (const channel of this.#open) void channel.listen();
    return this.#open;
  }

  list(): ChannelStatus[] {
    return this.#whole().map(({ name, saved, description, answers, health, deafness }) => ({
      ...{ name, kind: saved.kind, to: description.to, answers },
      ...{ lastSent: health.lastSent ?? null, lastError: health.lastError ?? deafness ?? null },
    }));
  }

  /** Keeps it only once a test has gone through. */
  async add(
    kind: SavedChannel["kind"],
    request: Request,
    given?: string,
  ): Promise<ChannelStatus & { subscribe?: string; warnings: string[] }> {
    const sameKind = this.#whole().filter(({ saved }) => saved.kind === kind);
    const config = KINDS[kind].configure(
      request,
      sameKind.map(({ saved }) => saved.config),
    );
    const { identity, subscribe, to } = KINDS[kind].describe(config);
    const isSame = ({ description }: PushChannel): boolean => description.identity === identity;
    const warnings = await this.#channelOf({ name: kind, kind, config })
      .test({ isAdded: false })
      .catch((error) => Promise.reject(new Refusal(`Nothing was added, because the test failed. ${messageOf(error)}`)));

    const name = given ?? this.#whole().find(isSame)?.name ?? this.#freeName(kind);
    this.#replace((channel) => channel.name === name || isSame(channel), [{ name, kind, config }]);
    const [added, lastSent] = [this.#named(name), this.#around.clock.now()];
    added.reset({ lastSent });
    this.#around.engine().ladder.outbox.retry(name);
    return { name, kind, to, answers: added.answers, lastSent, lastError: null, subscribe, warnings };
  }

  remove(name: string): void {
    const channel = this.#named(name);
    this.#replace((other) => other === channel, []);
  }

  /** One channel, or all. A failure shows as that channel's `lastError`. */
  async test(name: string | undefined): Promise<ChannelStatus[]> {
    const chosen = name === undefined ? this.#whole() : [this.#named(name)];
    const tested = chosen.map(async (channel) => {
      await channel.test({ isAdded: true });
      this.#around.engine().ladder.outbox.retry(channel.name);
    });
    await Promise.allSettled(tested);
    return this.list().filter((status) => (name ?? status.name) === status.name);
  }

  diagnose(): Diagnosis[] {
    this.all();
    if (this.#damage) return [{ name: "channels", status: "problem", text: this.#damage }];
    return this.list().map(({ name, to, lastSent, lastError }) => {
      const sent = lastSent === null ? "" : `, last reached ${formatRelative(lastSent, this.#around.clock.now())}`;
      if (!lastError) return { name: "channel", status: "ok", text: `${name}: ${to}${sent}` };
      return {
        name: "channel",
        status: "problem",
        text: `${name}: ${lastError}. Try \`tactful channel test ${name}\`.`,
      };
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const channel of this.#open) channel.close();
  }

  #channelOf(saved: SavedChannel): PushChannel {
    return new PushChannel(saved, this.#around, () => this.#open.flatMap(({ description }) => description.secrets));
  }

  /** Refuses while the file is damaged, so that nothing overwrites it. */
  #whole(): PushChannel[] {
    const channels = this.all();
    if (this.#damage) throw new Refusal(this.#damage);
    return channels;
  }

  #named(name: string): PushChannel {
    const channels = this.#whole();
    const found = channels.find((channel) => channel.name === name);
    if (found) return found;
    throw new Refusal(
      unknownWord(
        "channel",
        name,
        channels.map((channel) => channel.name),
      ),
    );
  }

  #freeName(kind: string, count = 1): string {
    const name = count === 1 ? kind : `${kind}-${count}`;
    return this.#open.some((channel) => channel.name === name) ? this.#freeName(kind, count + 1) : name;
  }

  #replace(isGone: (channel: PushChannel) => boolean, added: SavedChannel[]): void {
    const before = this.#whole();
    saveChannels(this.#path, [...before.filter((channel) => !isGone(channel)).map(({ saved }) => saved), ...added]);
    for (const channel of before.filter(isGone)) channel.reset(undefined);
    this.all();
  }
}
