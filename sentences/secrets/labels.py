"""The words that announce a secret. Accents are left off."""

import re

_LOCKS = r"""(?:door|gate|garage|alarm|safe|lock|padlock|lock\ ?box|key\ ?box|key\ ?safe|keypad
    |locker|building|entry|entrance|vault|voicemail|phone|ipad|tablet|intercom|buzzer|shed
    |cabinet|till|storeroom|barrier)"""

# Each group is a kind of secret, with its own idea of what a value looks like.
LABEL = re.compile(
    rf"""
    (?:(?<![a-z\d])|(?-i:(?<=[a-z][a-z])(?=[A-Z]))) (?=[a-z12]) (?:
        (?P<password>
            (?:pg)?pass[ -]?(?:word|phrase|code)s? | p[a@][s$]{{2}}w[o0]?r?d | pwd? | pswd
            | (?:wi-?fi|wpa2?|network|wlan|pre-?shared)[ -](?:key|code|pass|schlussel) | psk
            | pass(?=\ ?[:=]|\ ") | (?:admin|root|and\ the)\ pass | community\ string
            | (?:cle|chiave)\ (?:d[eu]l?\ )?(?:wi-?fi|wpa2?) | (?:master|unseal)\ phrase
            | wi-?fi(?=(?:'s|\ is)\ [a-z]{{4,20}}\d\d)
            | (?:safe|secret|memorable|verification|banking|security)\ ?word
            | contrasena | clave | senha | palavra-passe | mot\ de\ passe | mdp
            | parola(?:\ d'ordine)?
            | (?:password|(?:kata\ )?sandi)(?:nya|ku|mu) | sandi(?!\ (?:is|was|and)\ ) | contrasenha
            | sifre\w{{0,4}} | passord
            | [a-z]{{8,24}}+(?:(?<=passwort|kennwort|losenord)|(?<=wachtwoord))
            | adgangskode | salasana\w{{0,3}} | has[lł]o | heslo | jelsz\w{{1,4}} | kata\ sandi
            | mat\ khau)
        | (?P<login>
            log-?ins? | (?:logs?|signs?|logging|signing)[ -]?(?:in|on)(?:to)? | credentials?
            | creds | (?:basic\ )?auth | zugangsdaten | credenciales | identifiants | credenziali
            | credenciais | pass(?=\ is\ ) | wi-?fi | user(?:name)?(?=\ \S+\ /))
        | (?P<phrase>
            (?:seed|recovery|backup|wallet|secret|mnemonic)\ (?:phrase|words) | mnemonic
            | wallet\ seed | seed(?=:|\ is\ ) | seed-?phrase | (?:twelve|12|24)[ -]words?
            | (?:frase|phrase|palabras|palavras|parole|mots)[ -](?:d[ei]\ )?
              (?:semilla|semente|seed|recuper\w+|mnemoni\w+|secret[ae])
            | wiederherstellungs(?:phrase|worter|satz) | frasa\ (?:pemulihan|benih|seed))
        | (?P<answer>
            (?:security|secret|challenge|recovery|memorable)[ -](?:question|answer)s?
            | mother'?s\ maiden\ name | memorable\ (?:place|date|name) | first[ -]pet\ answer
            | for\ (?:account\ recovery|the\ security\ check)
            | (?:sicherheits|geheim)(?:frage|antwort)
            | (?:pregunta|respuesta|question|reponse|domanda|risposta|pergunta|resposta)
              \ (?:d[ei]\ )?(?:segur\w+|securite|sicurezza|se[cg]ret[ae])
            | madchenname\ \w+\ mutter | nama\ (?:gadis\ )?ibu\ kandung(?:\ saya)?
            | (?:pertanyaan|jawaban)\ (?:keamanan|rahasia)(?:nya)?)
        | (?P<key>
            (?:api|access|secret|private|licen[cs]e|product|signing|encryption|master|app|auth
               |recovery|account|subscription)[ _-]?key
            | apikey | key(?=\ (?:is|for)\ |:\ ) | token | secret(?!\ code)
            | bearer | (?:api|lizenz|zugangs)-?schlussel
            | (?:cle|chiave|chave|kunci)\ (?:d[ae]\ |d')?api
            | session[ _-]?(?:id|cookie) | (?:t?otp|[2m]fa|authenticator)\ seed)
        | (?P<code>
            [mt]?pin(?:[ -]?(?:code|number))? (?!\ (?!is|was|set|changed|used)[a-z]+\ (?:to|at)\b)
            | puk | cv[vc]2? | t?otp | [2m]fa\ codes? | combination | combo
            | (?:{_LOCKS}|access|security|verification|confirmation|unlock|disarm|backup|recovery
                |one-time|sms|login|auth|authenticator|authentication|reset|secret|card
                |two-factor|swipe|guard|master|override|scratch|emergency|sign-in)\ codes?
            | code(?=\ to\ (?:get\ in|open|enter|unlock|disarm))
            | digicode | cryptogramme | geheim(?:zahl|nummer) | (?:karten)?pruf(?:ziffer|nummer)
            | (?-i:TAN|NIP) | pinnya | [a-z]{{7,16}}+(?<=t[uo]rcode)
            | (?:t[uo]r|garagen|schloss|zugangs|sicherheits|alarm|tresor|einmal
                |bestatigungs|backup|wiederherstellungs|entsperr|zahlen|sms|verifizierungs)-?codes?
            | (?:codes?|codigos?|codic[ei]|kode)\ (?:d[aeio]\ |d')?
              (?:acces+o?|acesso|akses|se[cg]ur\w+|sicurezza|keamanan|verifi\w+|recuper\w+|pemulihan
                |respaldo|secours|backup|cadangan|se[cg]reto?|confidentiel|desbloque[io]+|sblocco
                |deverrouillage|un\ solo\ uso|uso\ unico|a\ usage\ unique|monouso|sms))
    ) (?:\d(?!\d))?+ (?![a-z_]|\d++[a-z])
    | (?=[^\x00-\x7f]) (?: (?P<unspaced_password>
        密[码碼] | 口令 | パス(?:ワード|コード|フレーズ) | (?<![ァ-鿿])パス(?=は)
        | 合言葉 | 비밀\ ?번호 | 비번 | 암호(?!화) | 패스워드 | 패스코드
        | парол[ьяе] | пин-?код | κωδικός | كلمة\ (?:المرور|السر) | رمز\ عبور | סיסמ[הא]
        | पासवर्ड | รหัสผ่าน)
    | (?P<unspaced_code>
        暗証番号 | (?:验证|驗證|安全|备用|備用|恢复|校验|动态|解锁|门禁)[码碼]
        | (?:認証|確認|バックアップ|リカバリー?|セキュリティー?|ワンタイム|解除|解錠)(?:コード|番号)
        | (?:인증|백업|복구|보안|출입)\ ?(?:코드|번호))
    | (?P<unspaced_phrase>
        助[记記][词詞] | 恢复短语 | (?:シード|リカバリー?|復元)フレーズ | ニーモニック | 니모닉
        | (?:시드|복구)\ ?(?:문구|구문))
    | (?P<unspaced_answer>
        (?:密保|安全)(?:问题|問題)?的?答案 | 秘密の(?:質問.{{0,20}}?の)?答え
        | 보안\ ?질문.{{0,20}}?(?:답변|답))
    | (?P<unspaced_key> 密[钥鑰] | 秘钥 | 令牌 | (?:(?<=api)|(?<=api\ ))(?:キー|키)
        | トークン | 토큰)
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)
