import type { ErrorKind } from "../protocol.gen";

export class HubError extends Error {
  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}

/** An error as JSON-RPC and the HTTP routes both send it. */
export interface WireError {
  message: string;
  data?: { kind?: ErrorKind };
}

export const fromWire = (error: WireError) => new HubError(error.data?.kind ?? "internal", error.message);

export async function fromResponse(response: Response) {
  const fallback = {
    message: `The hub answered with status ${response.status}. Try again, or check any proxy before it.`,
  };
  return fromWire(await response.json().catch(() => fallback));
}

export const kindOf = (error: unknown) => (error instanceof HubError ? error.kind : undefined);

/** An error's message, with the capital that Go's messages lack, unless it starts with a machine's name or gh. */
export function messageOf(error: unknown) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^(?!gh\b)[a-z](?=[a-z']* (?!is offline|is saved))/, (first) => first.toUpperCase());
}
