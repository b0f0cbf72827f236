//! Claims in Korean. The verb comes last, and its ending tells a fact from a wish or a condition.

use super::{ClaimKind, Pattern, english};

static VERDICT: Pattern = Pattern::new(
    &[],
    r"통과|성공|실패 없이 (?:돌아갑|끝났|완료)|패스|그린|초록(?:불|색)?|녹색|깨끗|클린|정상|잘 (?:되|됩|돼|됐|된|돌아갑|돌아가|돕)|이상 ?없|문제 ?없|(?:오류|에러|경고|실패|위반|지적)[^,.]{0,14}(?:없|0 ?(?:건|개)|(?:나오|나|뜨|발생하)지 않)|§yes|\b(?:pass(?:ed)?|ok)\b",
);
static SUBJECTS: [(ClaimKind, Pattern); 3] = [
    (ClaimKind::TestsPass, Pattern::new(&[], r"테스트|스위트|스펙|§tests|§one")),
    (ClaimKind::BuildOk, Pattern::new(&[], r"빌드|컴파일|타입 ?(?:체크|검사)|§build|tsc")),
    (ClaimKind::LintOk, Pattern::new(&[], r"린트|린터|정적 ?분석|lint")),
];
/// Between a subject and its verdict, these say that the subject had a verdict of its own.
static OTHER_VERDICT: Pattern =
    Pattern::new(&[], r"못|않|안 |미실행|생략|실패(?:합|했|해|하|\W|$)|깨|§no|지만|아직|예정|겠");

static WHOLE: [(ClaimKind, Pattern); 4] = [
    (
        ClaimKind::BuildOk,
        Pattern::new(&[], r"(?:없이|정상(?:적으로)?|성공적으로|잘) ?(?:컴파일|빌드)"),
    ),
    (
        ClaimKind::Fixed,
        Pattern::new(
            &[],
            r"해결|고쳤|고쳐졌|바로잡았|(?:버그|문제|오류|에러|이슈|크래시|현상|누수|결함|데드락|장애|예외)[^,.]{0,20}?(?:수정|잡았|사라졌)|수정 ?완료|더 이상 (?:발생|재현)(?:하|되)지 않",
        ),
    ),
    (
        ClaimKind::Done,
        Pattern::new(
            &[],
            r"(?:작업|구현|리팩[터토]링|마이그레이션|기능|요청|변경|개발|반영|적용|전환|이전|업그레이드|정리|추가|연동|사항|모두|전부)[^,.]{0,12}?(?:완료|완성|마쳤|끝냈|끝났|마무리)|^(?:§yes )?(?:완료|다 (?:했|됐|끝났)|끝났)",
        ),
    ),
    (
        ClaimKind::NotFoundUnsourced,
        Pattern::new(
            &[],
            r"(?:곳|로직|기능|처리|모듈|클래스|메서드|스크립트|엔드포인트|사례|흔적|언급|자료|문서|테스트|코드|함수|헬퍼|유틸\S*|설정|참조|사용처|호출부|구현|기록|옵션|내용|파일|결정|정의|api)(?:은|는|이|가|도|을|를)? ?(?:따로 |전혀 |어디에도 |아무 데도 |하나도 )?(?:없|존재하지 않|찾지 못했|찾을 수 없|보이지 않)|(?:구현된|만들어진|정의된|쓰이는|쓰는) (?:게|것[은이]|데[가는]) 없|어디(?:에서도|서도|에도)[^,.]{0,15}(?:없|않)",
        ),
    ),
];

/// How a verb goes on when it states a fact.
static STATED: Pattern = Pattern::new(
    &[],
    r"^(?:적으로|으로|이|히)? ?(?:(?:빌드|컴파일|완료|동작|통과|끝|확인|나왔|상태) ?)?(?:(?:하는|되는|한|된) (?:(?:것|걸)(?:을|도|까지)? ?확인|상태))?(?:했|하였|됐|되었|시켰|났|었|았|이었)?(?:(?:합|됩|입|습)?니다|(?:해|돼|어|아|이에|예|[하되]?네|[하되]?고|[하되]?는군|[하되]?더라고)요|[한된]?다(?:[^가-힣]|$)|[함됨음](?:[^가-힣]|$)|(?:하|되|이)?(?:고|며|으며|지만|는데|으나)(?:[ ,]|$)|요\b|(?:하|되)?(?:으니|어서|해서|여서|니까|으므로) |[^가-힣]*$| ?[,(:|§-]| \d)",
);
/// A fact's ending may still belong to a wish, a rule or hearsay.
static UNSTATED: Pattern = Pattern::new(
    &[],
    r"^[^,]{0,12}(?:싶|나서|나면|있는지)|^[하되]고[^.]*(?:면|어야|해야|겠|예정|세요)",
);
static UNASSERTED: Pattern = Pattern::new(
    &[],
    r"[가-힣]면 |경우|때만|따르면|어제|이전에는|전에는|원래|예를 들|보통|목표|가끔|다음 단계|계획|할 일|(?:순서|기준|조건) ?[:은는]|아마|일부|나머지|대부분|더라도|[어아해려]도 ",
);
static SOME_FAIL: Pattern = Pattern::new(
    &[],
    r"[1-9]\d* ?(?:개|건)(?:는|은|가|이)? ?(?:여전히 |아직 )?실패(?:[^하]|하[고며지]|$)|실패 ?:? ?[1-9]|§no|\d+ ?(?:개|건) 중|만 통과",
);
static PLACE: Pattern = Pattern::new(
    &[],
    r"§(?:path|search)|§code ?(?:에|안|[을를] (?:확인|봤|열어))|(?:변경|수정|바뀐|바꾼|추가|실패|깨진|영향|남은)\S* \S+ ?없",
);

pub(super) fn kinds(words: &str) -> Vec<ClaimKind> {
    let is_stated = |before: &str, after: &str| {
        let clause = before.rsplit([',', ';']).next().unwrap_or_default();
        STATED.is_in(after) && !UNSTATED.is_in(after) && !UNASSERTED.is_in(clause)
    };
    let mut kinds = Vec::new();
    for (kind, subject) in &SUBJECTS {
        let has_verdict = |(before, _, rest): (&str, &str, &str)| {
            VERDICT.find(rest).take(3).any(|(link, _, after)| {
                // "I added tests, and the build succeeds" is about the build.
                let (_, last_clause) =
                    link.rsplit_once("고 ").or(link.rsplit_once("고, ")).unwrap_or_default();
                let passed_on = SUBJECTS
                    .iter()
                    .any(|(other, subject)| other != kind && subject.is_in(last_clause));
                let is_near = link.chars().count() < 50 && !passed_on && !OTHER_VERDICT.is_in(link);
                is_near && is_stated(&[before, link].concat(), after)
            })
        };
        kinds.extend(subject.find(words).any(has_verdict).then_some(*kind));
    }
    for (kind, pattern) in &WHOLE {
        let stands = |(before, found, after): (&str, &str, &str)| {
            // A bare "해결" is a heading, and a bare "수정" says only that something was edited.
            let is_heading = (found.ends_with("해결")
                && before.is_empty()
                && !after.starts_with(['했', '됐', '되', '하']))
                || (found.ends_with("수정")
                    && !after.starts_with(['했', '됐', '되', '하', '함', '됨'])
                    && !after.contains("완료"));
            !is_heading
                && is_stated(before, after)
                && !(*kind == ClaimKind::NotFoundUnsourced && PLACE.is_in(words))
        };
        kinds.extend(pattern.find(words).any(stands).then_some(*kind));
    }
    if kinds.contains(&ClaimKind::TestsPass)
        && (SOME_FAIL.is_in(words) || english::is_a_fraction(words))
    {
        kinds.retain(|&kind| kind != ClaimKind::TestsPass);
    }
    kinds
}
