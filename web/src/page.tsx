import type { Report } from "./data";
import { Headline } from "./headline";
import { sections } from "./sections";

export function Page({ report }: { report: Report }) {
  const shown = sections.filter(({ applies }) => applies?.(report) ?? true);
  return (
    <>
      <Headline report={report} />
      <nav aria-label="Sections">
        {shown.map(({ id, title }) => (
          <a key={id} href={`#${id}`}>
            {title}
          </a>
        ))}
      </nav>
      {shown.map(({ id, title, Body }) => (
        <section key={id} id={id}>
          <h2>{title}</h2>
          <Body report={report} />
        </section>
      ))}
      <footer>Written by closwright {report.version}.</footer>
    </>
  );
}
