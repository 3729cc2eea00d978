const more = 1;
const last = 2;
const header = 5;

/** Puts together the long messages that a hub sends in pieces, so that short ones can pass between them. */
export class Pieces {
  #begun = new Map<number, { decoder: TextDecoder; text: string }>();

  /** Returns the message that a piece completes, if it does. */
  add(piece: ArrayBuffer) {
    const view = new DataView(piece);
    const mark = view.getUint8(0);
    const number = view.getUint32(1);
    const message = this.#begun.get(number) ?? { decoder: new TextDecoder(), text: "" };
    message.text += message.decoder.decode(new Uint8Array(piece, header), { stream: mark === more });
    if (mark === more) this.#begun.set(number, message);
    else this.#begun.delete(number);
    return mark === last ? message.text : undefined;
  }
}
