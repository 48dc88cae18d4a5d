import { onTestFinished } from "vitest";
import { ScratchHome } from "./scratch-home.ts";

/** A scratch home whose daemon and files are gone when the test ends. */
export class Sandbox extends ScratchHome {
  constructor(options?: { homeName?: string }) {
    super(options);
    onTestFinished(() => this.remove());
  }
}
