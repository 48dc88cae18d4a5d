import * as z from "zod";
import { defineSection } from "../core/settings.ts";

const AN_ADDRESS = 'Expected an address without a path, such as "https://desk.example.net".';

function isOrigin(text: string): boolean {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return false;
  const { href, origin } = new URL(text);
  return href === `${origin}/`;
}

export const webSettings = defineSection(
  "web",
  {
    port: z.int().min(1).max(65535).optional().describe("The page's port on loopback. Without it, a free one is kept."),
    url: z
      .string()
      .refine(isOrigin, AN_ADDRESS)
      .optional()
      .describe("The address at which your tunnel or proxy serves the page."),
  },
  { userOnly: true },
);
