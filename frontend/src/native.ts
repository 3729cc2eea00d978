/** A file that the user picked or dropped, which only the window's Go side can read. */
export interface NativeFile {
  id: string;
  name: string;
  size: number;
}

/** A remote hub whose credential the window's Go side keeps. */
export interface SavedHub {
  name: string;
  /** The id of its machine. */
  id: string;
  address: string;
}

interface Bindings {
  Hub(): Promise<{ url: string; token: string; stopped?: boolean }>;
  /** Lets the next call of `Hub` start a daemon that has been stopped. */
  AllowStart(): Promise<void>;
  RemoteHubs(): Promise<SavedHub[] | null>;
  /** The address of a relay in the window's process, which does the TLS. */
  RemoteHub(name: string): Promise<{ url: string; token: string }>;
  ConnectHub(link: string, options: { join: boolean; insecure: boolean }): Promise<SavedHub>;
  RemoveHub(name: string): Promise<void>;
  PickFolder(start: string): Promise<string>;
  PickFiles(): Promise<NativeFile[]>;
  /** Returns the id of the blob. The name of the local hub is "". */
  UploadFile(hubName: string, fileId: string, type: "image" | "file"): Promise<string>;
  /** Asks where to save a blob of a hub, and returns the path, or "" if the user cancels. */
  SaveBlob(hubName: string, blobId: string, fileName: string): Promise<string>;
  OpenLink(url: string): Promise<void>;
  /** Where this computer's browser finds what a session of a saved hub serves on a port. */
  PreviewLink(hubName: string, sessionId: string, port: number): Promise<string>;
  OpenInEditor(path: string): Promise<void>;
  /** Puts the number of waiting requests in the window's title. */
  ShowCount(count: number): Promise<void>;
  Notify(id: string, title: string, body: string): Promise<void>;
  /** The path of the window's own program. */
  Program(): Promise<string>;
  /** Starts `switchboard demo` as a second window. */
  OpenDemo(): Promise<void>;
}

declare global {
  interface Window {
    go?: { desktop: { Native: Bindings } };
    runtime?: {
      EventsOn(name: "files:offered", listener: (files: NativeFile[]) => void): () => void;
      EventsOn(name: "notification:clicked", listener: (id: string) => void): () => void;
      EventsOn(name: "menu:chosen", listener: (action: string) => void): () => void;
      Quit(): void;
      OnFileDrop(listener: () => void, useDropTarget: boolean): void;
    };
  }
}

/** The desktop window's bindings. A browser has none. */
export const native = () => window.go?.desktop.Native;

/** Opens an address in the user's browser, as a page that knows nothing of this one. */
export async function openLink(address: string) {
  const bindings = native();
  if (bindings) await bindings.OpenLink(address);
  else open(address, "_blank", "noreferrer");
}
