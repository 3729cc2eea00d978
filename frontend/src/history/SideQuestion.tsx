import { useState } from "react";
import { useAgentTitle, useHub } from "../hub/context";
import { Markdown } from "../markdown/Markdown";
import type { Session } from "../protocol.gen";
import { dismiss } from "../shell/navigation";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { useUnsent } from "../unsent/store";
import { PromptField } from "./PromptField";
import { useLargeSummary } from "./useLargeSummary";

export function SideQuestion({ session }: { session: Session }) {
  const hub = useHub();
  const title = useAgentTitle(session.agent);
  const [unsent, setQuestion, forget] = useUnsent<string | undefined>(
    { sessionId: session.id, name: "sideQuestion" },
    undefined,
  );
  // A question that has been answered stays on show, but is no longer stored.
  const [asked, setAsked] = useState("");
  const question = unsent ?? asked;
  const [answer, setAnswer] = useState<string>();
  const large = useLargeSummary();
  async function ask() {
    setAnswer(undefined);
    const result = await hub.call("session/ask", { sessionId: session.id, question, allowLarge: large.allowLarge });
    setAnswer(result.answer);
    setAsked(question);
    forget(question);
  }
  return (
    <Dialog title="Ask a side question" onClose={dismiss}>
      <Form
        action="Ask"
        doing={`Asking ${title}…`}
        disabled={!question.trim() || large.waits}
        onSubmit={() => ask().catch(large.ask)}
      >
        <p className="text-dim">
          It is answered from the conversation so far, with no tools. Neither the question nor the answer is kept.
        </p>
        <PromptField label="Question" rows={3} value={question} onChange={setQuestion} />
        {large.field}
      </Form>
      <div aria-live="polite">
        {answer && (
          <section aria-label="Answer" className="mt-4 flex items-start gap-2 border-t pt-4 *:first:flex-1">
            <Markdown>{answer}</Markdown>
            <CopyButton text={answer} label="Copy the answer" />
          </section>
        )}
      </div>
    </Dialog>
  );
}
