// `tactful statusline` runs at every shell prompt, so it has a bundle of its own.
import { printStatusline } from "./commands/statusline.ts";

void printStatusline({});
