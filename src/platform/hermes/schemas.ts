import { z } from 'zod';

/** Where in Hermes a call or a command comes from. A text is empty where Hermes does not tell. */
export const placeSchema = z.object({
  /** The Hermes process's id. */
  process: z.int(),
  /** The desktop app's backend can run its turns in a child process. */
  parentProcess: z.int(),
  /** Hermes's session id. A slash command in a messaging chat has none. */
  conversation: z.string(),
  /** For a subagent, the conversations that started it, the nearest first. */
  ancestors: z.array(z.string()),
  /** The gateway's key for a chat, which outlasts its conversations. */
  chat: z.string(),
  /** For a slash command in a messaging chat: the `chat` that its tool calls will carry. */
  typedIn: z.string(),
  /** The only id that calls from inside `execute_code` carry. */
  task: z.string(),
  /** Such as `telegram`. */
  platform: z.string(),
  /** Where relative paths start. */
  directory: z.string(),
  /** The terminal's backend: `local`, `docker`, `ssh` and others. */
  backend: z.string(),
});
export type HermesPlace = z.infer<typeof placeSchema>;

export const coveredCallSchema = z.object({
  call: z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()), place: placeSchema }),
  /** The ids of the guards whose coverage the call matched. */
  guards: z.array(z.string()),
});
