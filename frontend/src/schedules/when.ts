import type { SchedulePlan } from "../protocol.gen";

export const repeats = {
  daily: "Every day",
  weekdays: "Monday to Friday",
  hourly: "Every hour",
  once: "Once",
  cron: "By a cron line",
};

/** When a schedule runs, as its form has it. */
export interface When {
  repeat: keyof typeof repeats;
  /** As the fields for a time, and for a date and a time, give them. */
  time: string;
  at: string;
  cron: string;
}

type Times = Pick<SchedulePlan, "cron" | "at">;

const two = (value: string | number) => String(value).padStart(2, "0");

function fieldOf(date: Date) {
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day}T${two(date.getHours())}:${two(date.getMinutes())}`;
}

export function whenOf({ cron = "", at }: Times): When {
  const [, minute = "0", hour = "2", days] = /^(\d+) (\d+) \* \* (\*|1-5)$/.exec(cron) ?? [];
  const when = { time: `${two(hour)}:${two(minute)}`, at: fieldOf(new Date(at ?? Date.now() + 3_600_000)), cron };
  if (at) return { ...when, repeat: "once" };
  if (cron === "0 * * * *") return { ...when, repeat: "hourly" };
  if (cron && !days) return { ...when, repeat: "cron" };
  return { ...when, repeat: days === "1-5" ? "weekdays" : "daily" };
}

/** It has neither part while a field is incomplete. */
export function timesOf({ repeat, time, at, cron }: When): Times {
  if (repeat === "once") return at ? { at: new Date(at).toISOString() } : {};
  if (repeat === "cron") return { cron: cron.trim() || undefined };
  if (repeat === "hourly") return { cron: "0 * * * *" };
  const [hour, minute] = time.split(":").map(Number);
  return time ? { cron: `${minute} ${hour} * * ${repeat === "weekdays" ? "1-5" : "*"}` } : {};
}

export const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export const moment = (time: string) =>
  new Date(time).toLocaleString("en", {
    weekday: "short",
    year: new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });

export function describe(plan: SchedulePlan) {
  if (plan.at) return `Once, ${moment(plan.at)}`;
  const { repeat, time } = whenOf(plan);
  if (repeat === "hourly") return repeats.hourly;
  const zone = plan.timeZone === ownZone() ? "" : ` (${plan.timeZone ?? "the machine’s time"})`;
  return repeat === "cron" ? `${plan.cron}${zone}` : `${repeats[repeat]} at ${time}${zone}`;
}
