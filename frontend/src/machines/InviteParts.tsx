import { lazy, Suspense } from "react";
import { useHub } from "../hub/context";
import { Button } from "../ui/Button";
import { duration } from "../ui/format";
import { complain } from "../ui/toasts";

const QRCode = lazy(() => import("./QRCode"));

export function InviteCode({ link }: { link: string }) {
  return (
    <div className="size-56 shrink-0 overflow-hidden rounded-lg border">
      <Suspense>
        <QRCode text={link} label="The link as a QR code" />
      </Suspense>
    </div>
  );
}

interface FootProps {
  id: string;
  /** How many milliseconds it still works. */
  left: number;
  noun: "link" | "code";
  onAgain(): void;
  onDone(): void;
}

/** Says how long an invite lasts, and offers to cancel it or to make another. */
export function InviteFoot({ id, left, noun, onAgain, onDone }: FootProps) {
  const hub = useHub();
  const cancel = () => hub.call("invite/cancel", { inviteId: id }).then(onAgain, complain);
  return (
    <div className="flex flex-wrap items-center justify-end gap-2">
      <p className="flex-1 basis-48 text-dim">
        {left > 0 ? `Works once, for anyone who has it. Expires in ${duration(left)}.` : `This ${noun} has expired.`}
      </p>
      {left > 0 ? <Button onClick={cancel}>Cancel the {noun}</Button> : <Button onClick={onAgain}>Make another</Button>}
      <Button look="main" onClick={onDone}>
        Done
      </Button>
    </div>
  );
}
