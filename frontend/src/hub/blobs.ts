import type { Connection } from "./connection";
import { fromResponse, HubError } from "./errors";

const cacheSize = 64;

/** One hub's images and large texts. A blob never changes, so the last few read are kept. */
export class Blobs {
  #cache = new Map<string, Promise<Blob>>();

  constructor(private readonly connection: Connection) {}

  get(id: string): Promise<Blob> {
    const blob = this.#cache.get(id) ?? this.read(id);
    this.#cache.delete(id);
    this.#cache.set(id, blob);
    blob.catch(() => this.#cache.delete(id));
    for (const old of [...this.#cache.keys()].slice(0, -cacheSize)) this.#cache.delete(old);
    return blob;
  }

  /** Reads a blob without keeping it. */
  async read(id: string) {
    return (await this.#fetch(`/blobs/${id}`)).blob();
  }

  async text(id: string) {
    return (await this.get(id)).text();
  }

  async upload(file: Blob): Promise<string> {
    const response = await this.#fetch("/blobs", { method: "POST", body: file });
    return (await response.json()).blobId;
  }

  async #fetch(path: string, init?: RequestInit) {
    const unreachable = new HubError("machine_offline", "The hub could not be reached. Try again once it is back.");
    const { endpoint } = this.connection;
    if (!endpoint) throw unreachable;
    const url = endpoint.url.replace(/^ws/, "http").replace(/\/ws$/, path);
    const response = await fetch(url, { ...init, headers: { Authorization: `Bearer ${endpoint.token}` } }).catch(() => {
      throw unreachable;
    });
    if (!response.ok) throw await fromResponse(response);
    return response;
  }
}
