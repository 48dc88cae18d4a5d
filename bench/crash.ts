import { crashStorm, seeded } from "../test/support/crash-storm.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import type { Figure } from "./figure.ts";

const KILLS = 200;

export default async function measure(): Promise<Figure[]> {
  const home = new ScratchHome();
  try {
    const { acknowledged, lost, countedTwice, reminders, remindedTwice } = await crashStorm(home, KILLS, seeded(2));
    const none = { atMost: 0 };
    return [
      { name: `Lost of ${acknowledged} acknowledged, over ${KILLS} kills`, unit: "events", value: lost, target: none },
      { name: "Counted twice", unit: "events", value: countedTwice, target: none },
      { name: `Delivered twice of ${reminders}`, unit: "reminders", value: remindedTwice, target: none },
    ];
  } finally {
    await home.remove();
  }
}
