import { createContext, type MouseEvent, memo, type ReactNode, useContext, useRef } from "react";
import ReactMarkdown, { type Components, defaultUrlTransform, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { pathOf, ReplyPictures } from "../attachments/embedded";
import { Picture } from "../attachments/Shown";
import { FileLink, placeIn } from "../files/FileLink";
import { SessionContext, useHub } from "../hub/context";
import { native, openLink } from "../native";
import { isOnLoopback, openLinkOf } from "../processes/links";
import { complain } from "../ui/toasts";
import { CodeBlock } from "./CodeBlock";
import { type Cut, chunks } from "./chunks";

/** A web address opens in the user's browser. Anything else is only text. */
export function Link({ href, children }: { href?: string; children?: ReactNode }) {
  const hub = useHub();
  const sessionId = useContext(SessionContext);
  if (!href || !/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;
  const open = (event: MouseEvent) => {
    const mayBeOwn = sessionId && isOnLoopback(href);
    if (!(native() || mayBeOwn) || event.button > 1) return;
    event.preventDefault();
    (mayBeOwn ? openLinkOf(hub, sessionId, href) : openLink(href)).catch(complain);
  };
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener" onClick={open} onAuxClick={open}>
      {children}
    </a>
  );
}

/** A reply's headings sit below the page's own, whatever level the model chose. */
function Heading({ node, children }: ExtraProps & { children?: ReactNode }) {
  return <h2 data-heading={node?.tagName.slice(1)}>{children}</h2>;
}

/** A link that names a file opens it. */
function Reference({ href, children }: { href?: string; children?: ReactNode }) {
  const place = placeIn(href ?? "");
  return place ? <FileLink {...place}>{children}</FileLink> : <Link href={href}>{children}</Link>;
}

/** So does a path that is set as code, unless it is the text of a link. */
function InlineCode({ children }: { children?: ReactNode }) {
  const inLink = useContext(InLink);
  const place = typeof children === "string" && !inLink ? placeIn(children) : undefined;
  const code = <code>{children}</code>;
  return place ? <FileLink {...place}>{code}</FileLink> : code;
}

/** An address is never loaded, since that would tell its host what the model put in it. */
function Embedded({ src = "", alt }: { src?: string; alt?: string }) {
  const inLink = useContext(InLink);
  const image = useContext(ReplyPictures)?.find(({ path }) => path === pathOf(src));
  if (image && !inLink) return <Picture image={image} name={alt || undefined} />;
  return <Link href={src}>Image: {alt || src}</Link>;
}

/** An image keeps its address, which may be a `file:` one, since it is only looked up. */
const urlTransform = (url: string, key: string) => (key === "src" ? url : defaultUrlTransform(url));

const InLink = createContext(false);

const components: Components = {
  a: ({ href, children }) => (
    <InLink value>
      <Reference href={href}>{children}</Reference>
    </InLink>
  ),
  code: InlineCode,
  img: Embedded,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = /language-([\w+]+)/.exec(String(code.properties.className))?.[1];
    return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
  },
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

type Node = { type: string; children?: Node[]; value?: string; label?: string; url?: string; title?: string };

/** A link's definition renders as nothing, which would hide a part of a plan from whoever approves it. */
function spellOutDefinitions(node: Node) {
  node.children &&= node.children.flatMap((child): Node[] => {
    spellOutDefinitions(child);
    const value = `[${child.label}]: ${child.url} ${child.title ?? ""}`;
    if (child.type === "definition") return [child, { type: "paragraph", children: [{ type: "text", value }] }];
    return child.type === "footnoteDefinition" ? [child, ...(child.children ?? [])] : [child];
  });
}

const plugins = [remarkGfm, () => spellOutDefinitions];
// A single block this long is a dump rather than prose, and parsing it would stall the page.
const longestParsed = 50_000;

const parsed = new WeakMap<Cut, ReactNode>();

/** What a chunk is drawn as. It is worked out once, and can be ahead of the draw. */
export function parse(cut: Cut) {
  if (cut.text.length > longestParsed) return <pre className="verbatim">{cut.text}</pre>;
  // This component is a plain function with no hooks.
  if (!parsed.has(cut))
    parsed.set(cut, ReactMarkdown({ remarkPlugins: plugins, components, urlTransform, children: cut.text }));
  return parsed.get(cut);
}

export const Chunk = memo(({ cut }: { cut: Cut }) => (
  <div className={cut.start > 0 ? "chunk later" : "chunk"}>{parse(cut)}</div>
));

/** What a model wrote. HTML in it is shown as text. */
export const Markdown = memo(({ children }: { children: string }) => {
  const cuts = useRef<Cut[]>(undefined);
  cuts.current = chunks(children, cuts.current);
  return (
    <div className="prose">
      {cuts.current.map((cut) => (
        <Chunk key={cut.start} cut={cut} />
      ))}
    </div>
  );
});
