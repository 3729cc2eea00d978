import { Download, History } from "lucide-react";
import type { ReactNode } from "react";
import { Through, useHub, useHubState } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { restingStage } from "../hub/overview";
import { saveBlob } from "../hub/save";
import { usePages } from "../hub/useCall";
import type { AuditParams, InteractionStatus } from "../protocol.gen";
import { Header } from "../shell/Header";
import { Button } from "../ui/Button";
import { nameOf } from "../ui/format";
import { Menu, MenuItem, Picker } from "../ui/Menu";
import { Empty, Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { Busy } from "../ui/Status";
import { complain } from "../ui/toasts";
import { useVisitState } from "../ui/useVisitState";
import { RecordRow } from "./RecordRow";

type Filter = Omit<AuditParams, "limit" | "cursor">;

const limit = 50;
const deciders = { "": "Any decider", person: "A person", rule: "A rule", mode: "A mode", system: "Switchboard" };
const outcomes: Record<InteractionStatus | "", string> = {
  "": "Any outcome",
  approved: "Approved",
  rejected: "Rejected",
  expired: "Expired",
  withdrawn: "Withdrawn",
  pending: "Waiting",
};
/** By hours. */
const periods = { 0: "Any time", 1: "Last hour", 24: "Last day", 168: "Last week", 720: "Last 30 days" };

/** Every request that one hub knows of, and how it was decided. It may start with those of one session. */
export function HistoryPage({ sessionId }: { sessionId?: string }) {
  const hubs = useOverview(({ hubs }) => hubs).flatMap(({ hub, state }) => (state.loaded ? hub : []));
  const home = useOverview(({ sessions }) => sessions.get(sessionId ?? "")?.place.hub);
  const [chosen, setChosen] = useVisitState("hub", home?.name);
  const hub = hubs.find(({ name }) => name === chosen) ?? hubs[0];
  if (!hub) return <Header title="History" />;
  return (
    <Through key={hub.name} hub={hub}>
      <Audit sessionId={sessionId}>
        {hubs.length > 1 && (
          <Picker
            label="Hub"
            value={hub.name}
            options={hubs.map(({ name, title }) => ({ id: name, name: title }))}
            onChange={setChosen}
          >
            At {hub.title}
          </Picker>
        )}
      </Audit>
    </Through>
  );
}

function Audit({ sessionId, children }: { sessionId?: string; children: ReactNode }) {
  const hub = useHub();
  const machines = useHubState((state) => state.machines);
  const sessions = useHubState((state) => state.sessions);
  const [filter, setFilter] = useVisitState<Filter>(`filter at ${hub.name}`, { sessionId });
  const [hours, setHours] = useVisitState(`period at ${hub.name}`, "0");
  // A session is at rest while it asks, and no longer once it has its answer.
  const stage = useOverview(restingStage);
  const listed = usePages("audit/list", { ...filter, limit }, { stage });
  const pages = listed.value ?? [];
  const records = pages.flatMap(({ records }) => records);

  const narrow = (field: keyof Filter) => (value: string) => setFilter({ ...filter, [field]: value || undefined });
  const filtered = Object.values(filter).some(Boolean);
  const names = pages[0]?.deciders ?? [];
  const sessionNames = [
    ...(filter.sessionId ? [[filter.sessionId, "One session"]] : []),
    ...records
      .filter(({ purge }) => !purge)
      .map(({ interaction, sessionName }) => [interaction.sessionId, sessionName || nameOf()]),
    ...Object.values(sessions).map((session) => [session.id, nameOf(session)]),
  ];
  async function save(format: string) {
    const { blobId } = await hub.call("audit/export", { ...filter, format });
    await saveBlob(hub, blobId, `switchboard-history.${format}`);
  }

  return (
    <>
      <Header title="History">
        {children}
        <Button look="quiet" small className="ml-auto" onClick={listed.retry}>
          Refresh
        </Button>
        <Menu
          trigger={
            <Button small disabled={records.length === 0}>
              <Download /> Export
            </Button>
          }
        >
          <MenuItem onSelect={() => save("csv").catch(complain)}>As CSV, for a spreadsheet</MenuItem>
          <MenuItem onSelect={() => save("json").catch(complain)}>As JSON</MenuItem>
        </Menu>
      </Header>
      <div className="grid grid-cols-2 gap-2 border-b px-5 py-3 max-md:px-3 md:flex md:*:max-w-44 md:*:flex-1">
        {machines.length > 1 && (
          <Select
            bare
            label="Machine"
            value={filter.machine ?? ""}
            options={{ "": "Any machine", ...Object.fromEntries(machines.map(({ name }) => [name, name])) }}
            onChange={narrow("machine")}
          />
        )}
        <Select
          bare
          label="Session"
          value={filter.sessionId ?? ""}
          options={{ "": "Any session", ...Object.fromEntries(sessionNames) }}
          onChange={narrow("sessionId")}
        />
        <Select
          bare
          label="Decider"
          value={filter.decider ?? ""}
          options={{
            ...deciders,
            ...Object.fromEntries([...names, filter.decider ?? ""].map((name) => [name, name])),
            ...deciders,
          }}
          onChange={narrow("decider")}
        />
        <Select bare label="Outcome" value={filter.outcome ?? ""} options={outcomes} onChange={narrow("outcome")} />
        <Select<string>
          bare
          label="Period"
          value={hours}
          options={periods}
          onChange={(hours) => {
            const start = Date.now() + hub.connection.clockOffset - Number(hours) * 3_600_000;
            setHours(hours);
            narrow("since")(hours === "0" ? "" : new Date(start).toISOString());
          }}
        />
      </div>
      {listed.error ? (
        <div className="p-5">
          <Problem message={listed.error} retry={listed.retry} />
        </div>
      ) : !listed.value ? (
        <div className="m-auto">
          <Busy>Loading…</Busy>
        </div>
      ) : records.length === 0 ? (
        <Empty icon={History} title={filtered ? "No request matches" : "Nothing has been asked yet"}>
          <p>
            {filtered
              ? "Widen the filters above."
              : "Every request is kept here, with who or what decided it and when."}
          </p>
        </Empty>
      ) : (
        <div className="overflow-y-auto">
          <ul aria-label="Requests">
            {records.map((record) => (
              <RecordRow key={`${record.interaction.sessionId} ${record.interaction.id}`} record={record} />
            ))}
          </ul>
          <div className="space-y-3 p-5 empty:hidden">
            {listed.moreError && <Problem message={listed.moreError} />}
            {listed.hasMore && (
              <p className="text-xs text-dim">
                Showing {records.length} of {pages.at(-1)?.total}
              </p>
            )}
            {listed.hasMore && (
              <Button onClick={listed.loadMore}>{listed.loadingMore ? "Loading…" : "Show older requests"}</Button>
            )}
          </div>
        </div>
      )}
    </>
  );
}
