import { Names } from "../components/names";
import { count, signedPercent } from "../format";
import { type Alert, useAnswer } from "./api";
import { address, Loaded, PortLink } from "./parts";
import { clock } from "./scales";

const day = 86_400_000;
const mostShown = 100;

function Card({ alert, links }: { alert: Alert; links: boolean }) {
  const { severity, code, id, since_ms, until_ms, silenced, places, costs, uncosted } = alert;
  return (
    <li class={`panel finding ${severity}`}>
      <p>
        <span class="severity">{severity}</span> <strong>{alert.message}</strong>
      </p>
      <p class="quiet">
        {code}, alert {id}, since {clock(since_ms)}
        {until_ms !== null && `, resolved ${clock(until_ms)}`}
        {silenced && ", silenced"}
      </p>
      <ul class="prose">
        {alert.evidence.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      <Names lead="Jobs" names={alert.jobs} />
      <Names lead="Tenants" names={alert.tenants} />
      <Names
        lead="Simulated cost"
        names={costs.map(({ job, slowdown }) => `${job} ${signedPercent(slowdown)} in time`)}
      />
      <Names lead="Cost not simulated" names={uncosted ? [uncosted] : []} />
      <p>
        <strong>Remedy:</strong> {alert.remedy}
      </p>
      {links ? (
        <p class="controls">
          {places.slice(0, 8).map((place) => (
            <PortLink key={place} {...place} />
          ))}
          <a href={address("topology", { at: since_ms + 60_000 })}>The fabric a minute after it began</a>
        </p>
      ) : (
        <Names lead="At" names={places.map(({ device, port }) => `${device} ${port}`)} />
      )}
    </li>
  );
}

function Cards({ title, alerts, links }: { title: string; alerts: Alert[]; links: boolean }) {
  return (
    <>
      <h2>
        {title}: {alerts.length > 0 ? count(alerts.length) : "none"}
        {alerts.length > mostShown && `, of which the newest ${mostShown} are shown`}
      </h2>
      <ul class="stack">
        {alerts.slice(0, mostShown).map((alert) => (
          <Card key={alert.id} alert={alert} links={links} />
        ))}
      </ul>
    </>
  );
}

/** Those of the day up to `until_ms`. Live, any that is not resolved is firing. */
export function useAlerts(until_ms: number, live: boolean, beat: number) {
  const answer = useAnswer<{ alerts: Alert[] }>(
    "api/v1/alerts",
    {},
    { from_ms: Math.max(0, until_ms - day), until_ms },
    beat,
  );
  const fires = (alert: Alert) => alert.until_ms === null || (!live && alert.until_ms > until_ms);
  const all = answer.data?.alerts;
  return {
    ...answer,
    data: all && { firing: all.filter(fires), past: all.filter((alert) => !fires(alert)) },
  };
}

export function AlertsView({ answer, links }: { answer: ReturnType<typeof useAlerts>; links: boolean }) {
  return (
    <Loaded answer={answer}>
      {({ firing, past }) => (
        <>
          <Cards title="Firing" alerts={firing} links={links} />
          <Cards title="Resolved in the day before" alerts={past} links={links} />
        </>
      )}
    </Loaded>
  );
}
