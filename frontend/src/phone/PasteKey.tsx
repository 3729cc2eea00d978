import { useState } from "react";
import { acceptInvite } from "../hub/endpoint";
import { remember } from "../storage";
import { Field, Form } from "../ui/Form";

/** The way into an installed app, which has no address bar to open a link in. */
export function PasteKey() {
  const [text, setText] = useState("");
  async function enter() {
    const given = text.trim();
    if (given.includes("#invite=")) return acceptInvite(given);
    if (!/^[A-Z2-7]{26}$/.test(given))
      throw new Error("This is neither a key nor an invite link. Copy all of it again.");
    remember("token", given);
    location.reload();
  }
  return (
    <div className="mt-4 w-full text-left text-text">
      <Form action="Let me in" onSubmit={enter}>
        <Field
          label="Key or invite link"
          required
          hint="The key is under Notifications, in the browser that you added this app from."
          value={text}
          onChange={setText}
        />
      </Form>
    </div>
  );
}
